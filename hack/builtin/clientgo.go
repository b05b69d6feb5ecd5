// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// stableClient matches the clientset's methods for the versions that every cluster serves, such as AppsV1.
var stableClient = regexp.MustCompile(`V\d+$`)

// addFromClientGo adds the stable resources that client-go has a typed client
// for, since its release can be newer than any server that we can run. Only a
// server knows short names and categories, so those come from previews, the
// discovery of our server with its alpha and beta APIs turned on.
func addFromClientGo(groupVersions []discovery.GroupVersion, previews *discovery.Document) ([]discovery.GroupVersion, error) {
	for client := range reflect.TypeFor[kubernetes.Interface]().Methods() {
		if !stableClient.MatchString(client.Name) {
			continue
		}
		for getter := range client.Type.Out(0).Methods() {
			object := objectOf(getter.Type.Out(0))
			if object == nil {
				continue
			}
			kinds, _, err := scheme.Scheme.ObjectKinds(object)
			if err != nil {
				return nil, err
			}
			kind := kinds[0]
			at := slices.IndexFunc(groupVersions, func(gv discovery.GroupVersion) bool { return gv.ID() == kind.GroupVersion() })
			if at < 0 {
				at, groupVersions = len(groupVersions), append(groupVersions, discovery.GroupVersion{Group: kind.Group, Version: kind.Version})
			}
			r := resourceOf(getter, kind.Kind)
			preview, found := find(previews, kind.GroupKind())
			if !found {
				return nil, fmt.Errorf("the server has no version of %s, so its short names are not known; use a newer Kubernetes", kind.GroupKind())
			}
			r.ShortNames, r.Categories = preview.ShortNames, preview.Categories
			if err := add(&groupVersions[at], r); err != nil {
				return nil, err
			}
		}
	}
	return groupVersions, nil
}

// find returns the resource of a kind, in any version.
func find(doc *discovery.Document, kind schema.GroupKind) (discovery.Resource, bool) {
	for _, gv := range doc.GroupVersions {
		for _, r := range gv.Resources {
			if gv.Group == kind.Group && r.Kind == kind.Kind {
				return r, true
			}
		}
	}
	return discovery.Resource{}, false
}

// objectOf returns what a typed client gets or creates. It is nil for a client
// that does neither, such as that of the subresource for evictions.
func objectOf(client reflect.Type) runtime.Object {
	for method := range client.Methods() {
		if method.Name == "Get" || method.Name == "Create" {
			if object, ok := reflect.New(method.Type.Out(0).Elem()).Interface().(runtime.Object); ok {
				return object
			}
		}
	}
	return nil
}

// resourceOf describes the resource behind a method such as Deployments(namespace).
func resourceOf(getter reflect.Method, kind string) discovery.Resource {
	r := discovery.Resource{Plural: strings.ToLower(getter.Name), Singular: strings.ToLower(kind), Kind: kind, Namespaced: getter.Type.NumIn() > 0}
	_, r.HasStatus = getter.Type.Out(0).MethodByName("UpdateStatus")
	for _, verb := range []string{"Create", "Delete", "DeleteCollection", "Get", "List", "Patch", "Update", "Watch"} {
		if _, ok := getter.Type.Out(0).MethodByName(verb); ok {
			r.Verbs = append(r.Verbs, strings.ToLower(verb))
		}
	}
	return r
}

// add adds r unless the server has it. Then the two must agree, which checks how r was derived.
func add(gv *discovery.GroupVersion, r discovery.Resource) error {
	at := slices.IndexFunc(gv.Resources, func(served discovery.Resource) bool { return served.Kind == r.Kind })
	if at < 0 {
		gv.Resources = append(gv.Resources, r)
		slices.SortFunc(gv.Resources, func(a, b discovery.Resource) int { return cmp.Compare(a.Plural, b.Plural) })
	} else if served := gv.Resources[at]; served.Plural != r.Plural || served.Singular != r.Singular || served.Namespaced != r.Namespaced {
		return fmt.Errorf("in %s, client-go suggests %+v, but the server has %+v", gv.ID(), r, served)
	}
	return nil
}

// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package selection

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// Object is an object as a command line or a file names it.
type Object struct {
	// Word is the TYPE of TYPE/NAME. A file gives Kind instead, and may give Namespace.
	Word            string
	Kind            schema.GroupVersionKind
	Namespace, Name string
	// Source says where it is named.
	Source string
}

// IsObject reports whether an argument has the form TYPE/NAME.
func IsObject(arg string) bool { return strings.Contains(arg, "/") }

// ParseObjects parses arguments of the form TYPE/NAME.
func ParseObjects(args []string) ([]Object, error) {
	var named []Object
	for _, arg := range args {
		word, name, _ := strings.Cut(arg, "/")
		if word == "" || name == "" || strings.Contains(arg, ",") || len(rest.IsValidPathSegmentName(name)) > 0 {
			return nil, fmt.Errorf("%q must be one TYPE/NAME; named objects cannot be mixed with a category", arg)
		}
		named = append(named, Object{Word: word, Name: name, Source: arg})
	}
	return named, nil
}

// Named is some named objects.
type Named struct {
	Objects []Object
	// Namespace is for the objects that have none.
	Namespace string

	// found holds what each object's type was when it was last served.
	found []v1alpha1.Member
}

// Refs resolves the objects. It leaves out those whose type may be in a group that is down.
func (n *Named) Refs(r cluster.Reading) []objects.Ref {
	refs := []objects.Ref{}
	for i, t := range n.resolve(r) {
		// A TYPE that has never been found could be in any group.
		hidden := t.Resource == "" && (r.IsDown(t.Group) || t.Version == "" && new(Selection).inOutage(r))
		if !hidden {
			refs = append(refs, objects.Ref{Type: t, Name: n.Objects[i].Name})
		}
	}
	return refs
}

// resolve returns the type of each object, which has no Resource if the cluster does not serve it.
// Once a TYPE has been found, it goes on meaning that kind, whatever else comes or goes.
func (n *Named) resolve(r cluster.Reading) []objects.Type {
	if n.found == nil {
		n.found = make([]v1alpha1.Member, len(n.Objects))
	}
	kinds, words := r.Kinds(), map[string]v1alpha1.Member{}
	for _, word := range n.words() {
		if found := r.Resolve(word); len(found) > 0 {
			words[word] = found[0].Status.Member
		}
	}
	types := make([]objects.Type, len(n.Objects))
	for i, object := range n.Objects {
		member := n.found[i]
		if member.Kind == "" {
			member = words[object.Word]
		}
		if member.Kind == "" {
			member = v1alpha1.Member{Group: object.Kind.Group, Version: object.Kind.Version, Kind: cmp.Or(object.Kind.Kind, object.Word), Namespaced: true}
		}
		if served, ok := kinds[schema.GroupKind{Group: member.Group, Kind: member.Kind}]; ok {
			member, n.found[i] = served, served
		} else {
			member.Resource = ""
		}
		types[i] = objects.TypeIn(member, cmp.Or(object.Namespace, n.Namespace))
	}
	return types
}

func (n *Named) words() []string {
	words := sets.New[string]()
	for _, object := range n.Objects {
		words.Insert(object.Word)
	}
	return sets.List(words.Delete(""))
}

// Types returns nil, since no type is chosen as a whole.
func (*Named) Types(cluster.Reading) []objects.Type { return nil }

// Check fails if a TYPE is ambiguous or names nothing.
func (n *Named) Check(r cluster.Reading, warn, _ func(string)) error {
	for _, word := range n.words() {
		if _, err := FindResource(r, warn, word); err != nil {
			return err
		}
	}
	return nil
}

// Missing returns an error for the first TYPE that names nothing, as Selection.Missing does.
// A file's kind is no typo: if it is not served, its object does not exist.
func (n *Named) Missing(r cluster.Reading) error {
	for _, word := range n.words() {
		if !names(r, word) {
			return new(Selection).narrow(r, word, notFound(r, word, suggestResource(r, word), "resource"))
		}
	}
	return nil
}

// Complete reports whether r shows every type that could hold one of the objects.
func (n *Named) Complete(r cluster.Reading) bool {
	return r.Complete() || len(n.Refs(r)) == len(n.Objects)
}

// Gap is as for a Selection.
func (*Named) Gap(r cluster.Reading) string { return r.Warning }

// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package discovery reads the API discovery of a cluster's main server.
package discovery

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	configv1alpha1 "github.com/kube-categories/kube-categories/pkg/apis/config/v1alpha1"
)

// Document is one reading of discovery. It is shared and must not be modified.
type Document struct {
	// GroupVersions are in discovery order, which is kubectl's order of preference.
	GroupVersions []GroupVersion
	// Conditional is true if the server can confirm by ETag that nothing has
	// changed, which makes reading again cheap.
	Conditional bool
	// Definitions are the categories that the cluster's users have defined. They
	// are not part of discovery, so a Reader leaves them for its caller to add.
	Definitions []configv1alpha1.CategoryDefinition
	// DefinitionsErr is set by a caller that could not read the definitions.
	// Definitions then holds the last that it did read, if any.
	DefinitionsErr error
}

// GroupVersion is one version of an API group.
type GroupVersion struct {
	Group, Version string
	// Unavailable is true if the group-version is registered but its resources
	// could not be learned.
	Unavailable bool
	// Resources holds neither subresources nor their placeholder parents.
	Resources []Resource
}

// Resource is an API resource as one group-version publishes it. An extension
// server can put any text in any field.
type Resource struct {
	Plural, Singular, Kind string
	Namespaced             bool
	// HasStatus is true if it has the subresource "status".
	HasStatus                     bool
	Verbs, ShortNames, Categories []string
}

// ID returns the group and version.
func (gv *GroupVersion) ID() schema.GroupVersion {
	return schema.GroupVersion{Group: gv.Group, Version: gv.Version}
}

// add appends r unless it is a subresource, which kubectl cannot address.
func (gv *GroupVersion) add(r Resource) {
	if r.Plural == "" || strings.Contains(r.Plural, "/") {
		return
	}
	// Neighbours mostly have the same lists, which take more memory than their names.
	if n := len(gv.Resources); n > 0 {
		last := &gv.Resources[n-1]
		if slices.Equal(r.Verbs, last.Verbs) {
			r.Verbs = last.Verbs
		}
		if slices.Equal(r.Categories, last.Categories) {
			r.Categories = last.Categories
		}
	}
	gv.Resources = append(gv.Resources, r)
}

func (d *Document) resourceCount() (n int) {
	for _, gv := range d.GroupVersions {
		n += len(gv.Resources)
	}
	return n
}

// loses reports whether a group-version or a resource of old is missing from d.
func (d *Document) loses(old *Document) bool {
	current := make(map[schema.GroupVersion][]Resource, len(d.GroupVersions))
	for _, gv := range d.GroupVersions {
		current[gv.ID()] = append(current[gv.ID()], gv.Resources...)
	}
	for _, gv := range old.GroupVersions {
		resources, ok := current[gv.ID()]
		if !ok {
			return true
		}
		plurals := sets.New[string]()
		for _, r := range resources {
			plurals.Insert(r.Plural)
		}
		for _, r := range gv.Resources {
			if !plurals.Has(r.Plural) {
				return true
			}
		}
	}
	return false
}

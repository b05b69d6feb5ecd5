// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// served is a resource in one group-version.
type served struct {
	*discovery.Resource
	in *discovery.GroupVersion
}

// resource is an API resource across its versions, while a snapshot is built.
type resource struct {
	id schema.GroupResource
	// versions are in kubectl's order of preference.
	versions   []served
	categories []string
	// liveCategories are those that an available version names.
	liveCategories []string
	shadowedBy     []string
	object         *v1alpha1.ResourceMembership
}

// category is a category while a snapshot is built.
type category struct {
	name string
	// Both lists are sorted by group, then resource.
	members []*resource
	shadows []v1alpha1.Shadow
}

// mergeVersions returns each resource once, sorted by group, then resource.
func mergeVersions(groupVersions []discovery.GroupVersion) []*resource {
	size := 0
	for _, gv := range groupVersions {
		size += len(gv.Resources)
	}
	resources := make([]*resource, 0, size)
	index := make(map[schema.GroupResource]*resource, size)
	// kubectl skips unavailable versions, so they rank last.
	for _, unavailable := range []bool{false, true} {
		for i := range groupVersions {
			gv := &groupVersions[i]
			if gv.Unavailable != unavailable {
				continue
			}
			for j := range gv.Resources {
				version := served{&gv.Resources[j], gv}
				id := schema.GroupResource{Group: gv.Group, Resource: version.Plural}
				r := index[id]
				if r == nil {
					r = &resource{id: id}
					index[id] = r
					resources = append(resources, r)
				}
				r.versions = append(r.versions, version)
				r.categories = append(r.categories, version.Categories...)
				if !unavailable {
					r.liveCategories = append(r.liveCategories, version.Categories...)
				}
			}
		}
	}
	for _, r := range resources {
		r.categories, r.liveCategories = sortedSet(r.categories), sortedSet(r.liveCategories)
	}
	slices.SortFunc(resources, func(a, b *resource) int {
		if a.id.Group != b.id.Group {
			return strings.Compare(a.id.Group, b.id.Group)
		}
		return strings.Compare(a.id.Resource, b.id.Resource)
	})
	return resources
}

func groupByCategory(resources []*resource) map[string]*category {
	categories := map[string]*category{}
	for _, r := range resources {
		for _, name := range r.categories {
			c := categories[name]
			if c == nil {
				c = &category{name: name}
				categories[name] = c
			}
			c.members = append(c.members, r)
		}
	}
	return categories
}

// staleIn reports whether only unavailable versions put r in the category.
func (r *resource) staleIn(category string) bool {
	_, live := slices.BinarySearch(r.liveCategories, category)
	return !live
}

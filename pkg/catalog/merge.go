// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"iter"
	"maps"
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
	versions []served
	// verbs are those of the preferred version.
	verbs      []string
	categories []string
	// liveCategories are those that an available version names.
	liveCategories []string
	shadowedBy     []string
	// definedLabels are the labels of the defined categories that it is in, sorted by name.
	definedLabels []string
	object        *v1alpha1.ResourceMembership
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
	var (
		resources                         []*resource
		verbs, categories, liveCategories union
	)
	for versions := range byResource(groupVersions) {
		preferred := versions[0]
		verbs.add(preferred.Verbs)
		for _, v := range versions {
			categories.add(v.Categories)
			if !v.in.Unavailable {
				liveCategories.add(v.Categories)
			}
		}
		resources = append(resources, &resource{
			id:             schema.GroupResource{Group: preferred.in.Group, Resource: preferred.Plural},
			versions:       versions,
			verbs:          verbs.take(),
			categories:     categories.take(),
			liveCategories: liveCategories.take(),
		})
	}
	return resources
}

// byResource yields the versions of each resource, in kubectl's order of
// preference. The resources come sorted by group, then resource.
func byResource(groupVersions []discovery.GroupVersion) iter.Seq[[]served] {
	groups := map[string][]served{}
	// kubectl skips unavailable versions, so they rank last.
	for _, unavailable := range []bool{false, true} {
		for i := range groupVersions {
			if gv := &groupVersions[i]; gv.Unavailable == unavailable {
				entries := slices.Grow(groups[gv.Group], len(gv.Resources))
				for j := range gv.Resources {
					entries = append(entries, served{&gv.Resources[j], gv})
				}
				groups[gv.Group] = entries
			}
		}
	}
	return func(yield func([]served) bool) {
		for _, group := range slices.Sorted(maps.Keys(groups)) {
			entries := groups[group]
			slices.SortStableFunc(entries, func(a, b served) int { return strings.Compare(a.Plural, b.Plural) })
			for len(entries) > 0 {
				n := 1
				for n < len(entries) && entries[n].Plural == entries[0].Plural {
					n++
				}
				if !yield(entries[:n]) {
					return
				}
				entries = entries[n:]
			}
		}
	}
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

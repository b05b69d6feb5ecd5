// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package catalog turns discovery into immutable snapshots of categories and
// their members, and keeps the current snapshot fresh.
package catalog

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kube-categories/kube-categories/internal/text"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// Snapshot is everything that the API serves at one moment. It is shared and
// must not be modified.
type Snapshot struct {
	Categories *Set[*v1alpha1.CategoryMembership]
	Resources  *Set[*v1alpha1.ResourceMembership]
	// Unavailable names, sorted, the group-versions that make it incomplete.
	Unavailable []string
	// Warning says in one printable line why it is incomplete, if it is.
	Warning string

	// known holds every group-version, the unavailable ones with their last known resources.
	known []discovery.GroupVersion
	// byGroup holds the objects of Resources, sorted by group, then resource.
	// Indexing Resources anew in each Build would scale worse than one pass over this.
	byGroup []*v1alpha1.ResourceMembership
	// cost is about how many bytes it keeps alive beyond its successor, once it has one.
	cost int
}

// Build returns the snapshot for doc. The previous snapshot, which may be nil,
// supplies the members of unavailable group-versions and the objects that have
// not changed. The time goes into the versions of those that have.
func Build(doc *discovery.Document, previous *Snapshot, now time.Time) *Snapshot {
	if previous == nil {
		previous = &Snapshot{Categories: &Set[*v1alpha1.CategoryMembership]{}, Resources: &Set[*v1alpha1.ResourceMembership]{}}
	}
	oversized := oversizedGroups(doc.GroupVersions)
	s := &Snapshot{known: withLastKnown(doc.GroupVersions, previous.known, oversized)}
	for _, gv := range s.known {
		// Our own group is unavailable until we serve, and is in no category.
		if gv.Unavailable && gv.Group != v1alpha1.GroupName {
			s.Unavailable = append(s.Unavailable, gv.ID().String())
		}
	}
	s.Unavailable = sortedSet(s.Unavailable)
	s.Warning = warning(s.Unavailable, oversized)

	resources := mergeVersions(s.known)
	categories := groupByCategory(resources)
	findShadows(resources, categories)

	s.byGroup = resourceObjects(resources, s.Unavailable, previous.byGroup)
	categoryObjects := make([]*v1alpha1.CategoryMembership, 0, len(categories))
	for _, c := range categories {
		categoryObjects = append(categoryObjects, categoryObject(c, s.Unavailable, previous.Categories))
	}
	if s.Resources = newSet(s.byGroup, previous.Resources, now); s.Resources == previous.Resources {
		s.byGroup = previous.byGroup // The set has dropped any new objects.
	}
	s.Categories = newSet(categoryObjects, previous.Categories, now)
	return s
}

// withLastKnown gives each unavailable group-version the resources that it had
// before, because an outage is not a removal. Oversized groups count as unavailable.
func withLastKnown(current, previous []discovery.GroupVersion, oversized []string) []discovery.GroupVersion {
	lastKnown := make(map[schema.GroupVersion][]discovery.Resource, len(previous))
	for _, gv := range previous {
		lastKnown[gv.ID()] = gv.Resources
	}
	known := slices.Clone(current)
	for i, gv := range known {
		if gv.Unavailable || slices.Contains(oversized, gv.Group) {
			known[i].Unavailable, known[i].Resources = true, lastKnown[gv.ID()]
		}
	}
	return known
}

func warning(unavailable, oversized []string) string {
	if len(unavailable) == 0 {
		return ""
	}
	// The lists are cut to fit the 4 KiB that a server allows its warnings.
	w := "the answer may be incomplete: discovery is unavailable for " + text.List(unavailable, 10)
	if len(oversized) > 0 {
		w += "; past the limits on one group's categories: " + text.List(oversized, 3)
	}
	return w
}

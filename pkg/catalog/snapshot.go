// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package catalog turns discovery and definitions into immutable snapshots of
// categories and their members, and keeps the current snapshot fresh.
package catalog

import (
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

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
	// Document is what it was built from. In a Refresher's history only the newest
	// snapshot has it, since a document may be far larger than the budget.
	Document *discovery.Document

	// known holds every group-version, the unavailable ones with their last known resources.
	known []discovery.GroupVersion
	// cost is about how many bytes it holds that the next snapshot does not share.
	cost int64
}

// Build returns the snapshot for doc. The previous snapshot, which may be nil,
// supplies the members of unavailable group-versions and the objects that have
// not changed. The time goes into the versions of those that have.
func Build(doc *discovery.Document, previous *Snapshot, now time.Time) *Snapshot {
	return build(doc, previous, now, snapshotBudget)
}

func build(doc *discovery.Document, previous *Snapshot, now time.Time, budget int64) *Snapshot {
	if previous == nil {
		previous = &Snapshot{Categories: &Set[*v1alpha1.CategoryMembership]{}, Resources: &Set[*v1alpha1.ResourceMembership]{}}
	}
	known, costly, left := affordable(doc.GroupVersions, previous.known, budget)
	s := &Snapshot{Document: doc, known: known}
	for _, gv := range s.known {
		// Our own group is unavailable until we serve, and is in no category.
		if gv.Unavailable && gv.Group != v1alpha1.GroupName {
			s.Unavailable = append(s.Unavailable, gv.ID().String())
		}
	}
	s.Unavailable = sortedSet(s.Unavailable)
	s.Warning = warning(s.Unavailable, costly)

	resources := mergeVersions(s.known)
	categories := groupByCategory(resources)
	findShadows(resources, categories)

	// Every category repeats this list, so it is cut to a quarter of the budget in all.
	named := fitting(s.Unavailable, budget/4/int64(max(1, len(categories))))
	definitions := define(doc.Definitions, resources, categories, left, textSize(named...))

	complete := len(s.Unavailable) == 0
	objects := resourceObjects(resources, complete, previous.Resources)
	// Hashing is half of a first build, and the categories need not wait for it.
	var hashing sync.WaitGroup
	hashing.Go(func() { s.Resources = previous.Resources.Next(objects, now) })

	categoryObjects := make([]*v1alpha1.CategoryMembership, 0, len(categories)+len(definitions))
	for _, c := range categories {
		categoryObjects = append(categoryObjects, categoryObject(c, complete, named, previous.Categories))
	}
	for _, d := range definitions {
		categoryObjects = append(categoryObjects, d.object(resources, complete, named, previous.Categories))
	}
	s.Categories = previous.Categories.Next(categoryObjects, now)
	hashing.Wait()
	return s
}

// affordable returns the group-versions to build from, the groups that count as
// unavailable because they would cost too much, and what is left of the budget.
func affordable(current, previous []discovery.GroupVersion, budget int64) (known []discovery.GroupVersion, costly []string, left int64) {
	lastKnown := resourcesByVersion(previous)
	known = withLastKnown(current, lastKnown, nil)
	costly, left = overBudget(known, budget)
	if len(costly) == 0 {
		return known, nil, left
	}
	isCostly := sets.New(costly...)
	known = withLastKnown(current, lastKnown, isCostly)
	if over, stillLeft := overBudget(known, budget); len(over) == 0 {
		return known, costly, stillLeft
	}
	// What was last known of those groups does not fit either.
	maps.DeleteFunc(lastKnown, func(gv schema.GroupVersion, _ []discovery.Resource) bool { return isCostly.Has(gv.Group) })
	return withLastKnown(current, lastKnown, isCostly), costly, left
}

// withLastKnown gives each unavailable group-version the resources that it had
// before, because an outage is not a removal. Costly groups count as unavailable.
func withLastKnown(current []discovery.GroupVersion, lastKnown map[schema.GroupVersion][]discovery.Resource, costly sets.Set[string]) []discovery.GroupVersion {
	known := slices.Clone(current)
	for i, gv := range known {
		if gv.Unavailable || costly.Has(gv.Group) {
			known[i].Unavailable, known[i].Resources = true, lastKnown[gv.ID()]
		}
	}
	return known
}

func resourcesByVersion(groupVersions []discovery.GroupVersion) map[schema.GroupVersion][]discovery.Resource {
	resources := make(map[schema.GroupVersion][]discovery.Resource, len(groupVersions))
	for _, gv := range groupVersions {
		resources[gv.ID()] = gv.Resources
	}
	return resources
}

func warning(unavailable, costly []string) string {
	if len(unavailable) == 0 {
		return ""
	}
	// The lists are cut to fit the 4 KiB that a server allows its warnings.
	w := "the answer may be incomplete: discovery is unavailable for " + text.List(unavailable, 10)
	if len(costly) > 0 {
		w += "; too costly to serve: " + text.List(costly, 3)
	}
	return w
}

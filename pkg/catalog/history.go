// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"slices"
	"time"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// The history holds as many snapshots as fit its budget, within these bounds.
// A change to a category of 2,000 members costs a hundred times a usual one.
const (
	minHistory    = 4
	maxHistory    = 64
	historyBudget = 4 << 20
)

// Rough sizes in memory.
const (
	pointerBytes = 8
	memberBytes  = 120
	objectBytes  = 800
)

// extend returns a copy of history that begins with the snapshot for doc, and
// whether any object has changed.
func extend(history []*Snapshot, doc *discovery.Document, now time.Time) ([]*Snapshot, bool) {
	if len(history) == 0 {
		return []*Snapshot{Build(doc, nil, now)}, true
	}
	previous := *history[0]
	current := Build(doc, &previous, now)
	if current.Categories == previous.Categories && current.Resources == previous.Resources {
		return slices.Concat([]*Snapshot{current}, history[1:]), false
	}
	// Only the newest snapshot is built upon, so the others let go of what that takes.
	previous.known, previous.byGroup = nil, nil
	previous.cost = unshared(previous.Categories, current.Categories) + unshared(previous.Resources, current.Resources)

	extended, spent := []*Snapshot{current}, 0
	for _, s := range slices.Concat([]*Snapshot{&previous}, history[1:]) {
		if spent += s.cost; len(extended) == maxHistory || len(extended) >= minHistory && spent > historyBudget {
			break
		}
		extended = append(extended, s)
	}
	return extended, true
}

// unshared estimates the bytes of old that its successor does not use.
func unshared[T Object](old, successor *Set[T]) int {
	if old == successor {
		return 0
	}
	size := old.Len() * pointerBytes
	for before, after := range join(old.entries, successor.entries) {
		if before == nil || before == after {
			continue
		}
		size += objectBytes
		if category, ok := any(before.object).(*v1alpha1.CategoryMembership); ok {
			size += len(category.Status.Members) * memberBytes
		}
	}
	return size
}

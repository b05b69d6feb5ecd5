// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"slices"
	"time"

	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// The history holds as many snapshots as fit its budget, within these bounds.
// A change to a category of 2,000 members costs a hundred times a usual one.
const (
	minHistory    = 4
	maxHistory    = 64
	historyBudget = 8 << 20
)

// Rough sizes in memory.
const (
	pointerBytes      = 8
	groupVersionBytes = 64
	objectBytes       = 800
)

// extend returns a copy of history that begins with the snapshot for doc, and
// whether any object has changed.
func extend(history []*Snapshot, doc *discovery.Document, now time.Time) ([]*Snapshot, bool) {
	if len(history) == 0 {
		return []*Snapshot{Build(doc, nil, now)}, true
	}
	previous := *history[0]
	previous.Document = nil
	current := Build(doc, &previous, now)
	if current.Categories == previous.Categories && current.Resources == previous.Resources {
		return slices.Concat([]*Snapshot{current}, history[1:]), false
	}
	previous.cost = unshared(previous.Categories, current.Categories) + unshared(previous.Resources, current.Resources) +
		unsharedDiscovery(previous.known, current.known)

	extended, spent := []*Snapshot{current}, int64(0)
	for _, s := range slices.Concat([]*Snapshot{&previous}, history[1:]) {
		spent += s.cost
		if len(extended) == maxHistory || len(extended) >= minHistory && spent > historyBudget {
			break
		}
		extended = append(extended, s)
	}
	return extended, true
}

// unshared estimates the bytes of old that its successor does not use.
func unshared[T Object](old, successor *Set[T]) int64 {
	if old == successor {
		return 0
	}
	size := int64(old.Len()) * pointerBytes
	for before, after := range join(old.entries, successor.entries) {
		if before != nil && before != after {
			size += objectBytes + int64(before.size)
		}
	}
	return size
}

// unsharedDiscovery estimates the bytes of old resources that the successor does not use.
func unsharedDiscovery(old, successor []discovery.GroupVersion) int64 {
	size := int64(len(old)) * groupVersionBytes
	kept := resourcesByVersion(successor)
	for i := range old {
		if a, b := old[i].Resources, kept[old[i].ID()]; len(a) > 0 && len(b) > 0 && &a[0] == &b[0] {
			continue
		}
		for v := range (apiGroup{&old[i]}).resources {
			size += v.size() + textSize(v.Categories...)
		}
	}
	return size
}

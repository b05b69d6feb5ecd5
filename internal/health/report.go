// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package health has what the packages below it share: an object with its verdict, and a report of many.
package health

import (
	"cmp"
	"maps"
	"slices"
)

// Report is the state of some objects. The zero Report is empty.
type Report struct {
	// Complete is false if there may be more objects.
	Complete bool
	Items    map[Key]*Item
	// Counted are the objects that are not among the items.
	Counted Summary
}

// Add adds an item, or replaces that of the same object.
func (r *Report) Add(item *Item) {
	if r.Items == nil {
		r.Items = map[Key]*Item{}
	}
	r.Items[item.Key()] = item
}

// Summary counts all objects.
func (r *Report) Summary() Summary {
	summary := r.Counted
	for _, item := range r.Items {
		*summary.Count(item.State)++
	}
	return summary
}

// Sorted returns the items by group, resource, namespace and name.
func (r *Report) Sorted() []*Item {
	return slices.SortedFunc(maps.Values(r.Items), func(a, b *Item) int {
		return cmp.Or(
			cmp.Compare(a.Type.Group, b.Type.Group), cmp.Compare(a.Type.Resource, b.Type.Resource),
			cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.UID, b.UID),
		)
	})
}

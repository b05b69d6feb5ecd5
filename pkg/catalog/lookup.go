// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"cmp"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// Category returns the category with this exact string or object name, or nil.
// Like kubectl, it prefers a declared category to a defined one of the same spelling.
func (s *Snapshot) Category(word string) *v1alpha1.CategoryMembership {
	return cmp.Or(s.Categories.Get(categoryName(word)), s.Categories.Get(word))
}

// Resolve returns the resources that word names best when kubectl reads it as
// a resource type, sorted by group. More than one means that it is ambiguous.
func (s *Snapshot) Resolve(word string) []*v1alpha1.ResourceMembership {
	var found []*v1alpha1.ResourceMembership
	best := byKind
	for _, r := range mergeVersions(s.known) {
		m := r.match(word)
		if m > best {
			best, found = m, nil
		}
		if m == best {
			found = append(found, s.Resources.Get(resourceName(r.id)))
		}
	}
	return found
}

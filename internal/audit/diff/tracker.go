// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package diff

import (
	"cmp"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/catalog"
)

// MoveTracker tells the moves from each state of a cluster to the next.
type MoveTracker struct {
	seen     *catalog.Set[*v1alpha1.CategoryMembership]
	selected func(*v1alpha1.CategoryMembership) bool
	// held has the last known state of each category that is too costly. Its members have not left.
	held map[string]*v1alpha1.CategoryMembership
}

// NewMoveTracker tracks the selected categories, from a first state.
func NewMoveTracker(first *catalog.Set[*v1alpha1.CategoryMembership], selected func(*v1alpha1.CategoryMembership) bool) *MoveTracker {
	return &MoveTracker{seen: first, selected: selected, held: map[string]*v1alpha1.CategoryMembership{}}
}

// Advance returns the moves since the last state.
func (t *MoveTracker) Advance(current *catalog.Set[*v1alpha1.CategoryMembership]) []Move {
	var moves []Move
	for _, change := range current.Since(t.seen, t.selected) {
		name := change.Object.Name
		before, after := cmp.Or(t.held[name], t.seen.Get(name)), current.Get(name)
		if after != nil && after.Status.TooCostly {
			t.held[name] = before
			continue
		}
		delete(t.held, name)
		moves = append(moves, Moves(before, after)...)
	}
	t.seen = current
	return moves
}

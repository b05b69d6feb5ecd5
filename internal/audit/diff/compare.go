// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package diff

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// Move is a member joining or leaving a category, and the JSON output of watch.
type Move struct {
	Event    string          `json:"event"`
	Category string          `json:"category"`
	Member   v1alpha1.Member `json:"member"`
}

// Hijack is a resource that a category begins or ceases to hide.
type Hijack struct {
	Event    string `json:"event"`
	Category string `json:"category"`
	// Finding is lint's name for it.
	Finding string          `json:"finding"`
	Shadow  v1alpha1.Shadow `json:"shadow"`
}

// Compare leaves out any difference that an unavailable group on either side could explain.
func Compare(before, after Side, names []string) ([]Move, []Hijack) {
	down := sets.New[string]()
	for _, groupVersion := range slices.Concat(before.Unavailable, after.Unavailable) {
		// Those of the core group have no slash.
		down.Insert(groupVersion[:max(0, strings.LastIndex(groupVersion, "/"))])
	}
	moves, hijacks := []Move{}, []Hijack{}
	for _, name := range names {
		old, current := before.categories[name], after.categories[name]
		moves = append(moves, Moves(old, current)...)
		hijacks = append(append(hijacks, hiddenOnlyBy(old, current, "GOES", down)...), hiddenOnlyBy(current, old, "APPEARS", down)...)
	}
	return slices.DeleteFunc(moves, func(m Move) bool { return down.Has(m.Member.Group) }), hijacks
}

// Moves returns who has left a category and who has joined it. Either state may be nil.
func Moves(before, after *v1alpha1.CategoryMembership) []Move {
	return append(onlyIn(before, after, "LEFT"), onlyIn(after, before, "JOINED")...)
}

// onlyIn returns an event for each member of a that b lacks. Either may be nil.
func onlyIn(a, b *v1alpha1.CategoryMembership, event string) []Move {
	if a == nil {
		return nil
	}
	others := sets.New[string]()
	if b != nil {
		for _, m := range b.Status.Members {
			others.Insert(m.Name)
		}
	}
	var moves []Move
	for _, m := range a.Status.Members {
		if !others.Has(m.Name) {
			moves = append(moves, Move{Event: event, Category: a.Status.Category, Member: m})
		}
	}
	return moves
}

// hiddenOnlyBy returns an event for each resource that a hides and b certainly
// does not. Either may be nil.
func hiddenOnlyBy(a, b *v1alpha1.CategoryMembership, event string, down sets.Set[string]) []Hijack {
	if a == nil {
		return nil
	}
	var other v1alpha1.CategoryMembershipStatus
	if b != nil {
		other = b.Status
	}
	shared := sets.New[string]()
	for _, s := range other.Shadows {
		shared.Insert(s.Name)
	}
	hasUnavailableMember := slices.ContainsFunc(a.Status.Members, func(m v1alpha1.Member) bool { return down.Has(m.Group) })
	var hijacks []Hijack
	for _, s := range a.Status.Shadows {
		// A category needs a member besides the resource to hide it, and b may have one in an unavailable group.
		lacksMember := len(other.Members) == 0 || len(other.Members) == 1 && other.Members[0].Name == s.Name
		if shared.Has(s.Name) || down.Has(s.Group) || lacksMember && hasUnavailableMember {
			continue
		}
		hijacks = append(hijacks, Hijack{Event: event, Category: a.Status.Category, Finding: "shadow/" + a.Name + "/" + s.Name, Shadow: s})
	}
	return hijacks
}

// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"cmp"
	"maps"
	"slices"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// snapshotBudget bounds what a snapshot may cost, in bytes. Every category
// repeats its members and shadows, so without it a few megabytes of discovery
// could expand to gigabytes and take down every replica. The objects never take
// more than 1.5 times the budget, and building them allocates at most 6 times.
const snapshotBudget = 96 << 20

// What the fixed parts cost: about the larger of their sizes in memory and as JSON.
const (
	categoryCost = 1500
	resourceCost = 800
	memberCost   = 120 // also for a shadow
	labelCost    = 40
)

// costTable holds the cost of each API group, or of each definition. Costs are
// estimated from above, and without building anything.
type costTable map[string]int64

// overBudget returns the groups to leave out so that the others fit, costliest
// first, and how much of the budget is then left.
func overBudget(groupVersions []discovery.GroupVersion, budget int64) (over []string, left int64) {
	groups := map[string]apiGroup{}
	for i := range groupVersions {
		gv := &groupVersions[i]
		groups[gv.Group] = append(groups[gv.Group], gv)
	}
	costs, largest := costTable{}, map[string]int64{}
	for name, g := range groups {
		costs[name], largest[name] = g.cost(budget)
	}
	// Counting shadows builds an index of all categories, so the budget is applied
	// before it, and again with the shadows.
	over = costs.cutTo(budget)
	for _, name := range over {
		delete(groups, name)
	}
	costs.addShadows(groups, largest)
	over = append(over, costs.cutTo(budget)...)
	return over, budget - costs.total()
}

func (t costTable) total() (total int64) {
	for _, cost := range t {
		total += cost
	}
	return total
}

// cutTo removes the costliest items until the total is within budget, and returns them.
func (t costTable) cutTo(budget int64) []string {
	total := t.total()
	if total <= budget {
		return nil
	}
	names := slices.SortedFunc(maps.Keys(t), func(x, y string) int { return cmp.Or(cmp.Compare(t[y], t[x]), cmp.Compare(x, y)) })
	n := 0
	for ; total > budget; n++ {
		total -= t[names[n]]
		delete(t, names[n])
	}
	return names[:n]
}

// apiGroup is the versions of one API group.
type apiGroup []*discovery.GroupVersion

// resources yields each resource of each version.
func (g apiGroup) resources(yield func(served) bool) {
	for _, gv := range g {
		for i := range gv.Resources {
			if !yield(served{&gv.Resources[i], gv}) {
				return
			}
		}
	}
}

// cost returns what the group costs without shadows, and the size of its largest
// resource. It stops counting once it is past limit. Every member counts as the
// largest, since the version that is listed need not be the one that names the category.
func (g apiGroup) cost(limit int64) (cost, largest int64) {
	var memberships int64
	categories := sets.New[string]()
	for v := range g.resources {
		size := v.size()
		largest = max(largest, size)
		cost += resourceCost + size + labelCost*int64(len(v.Verbs))
		for _, category := range v.Categories {
			memberships++
			cost += labelCost + textSize(category)
			if !categories.Has(category) {
				categories.Insert(category)
				cost += categoryCost + textSize(category)
			}
			if cost > limit {
				return cost, largest
			}
		}
	}
	return cost + memberships*largest, largest
}

// fewSpellings is more than the spellings that a real cluster has of one category.
const fewSpellings = 4

// addShadows adds the cost of shadows. A snapshot holds one for each pair of a
// category and a resource that the category hides.
//
// An extension server can multiply those pairs by declaring many spellings with
// one stem, such as "pods", "Pods" and "pods.v1". That must not push the group of
// the hidden resource over the budget. So that group is charged for fewSpellings
// at most, and past that number the groups that declare the spellings are too.
// A category that equals its stem is exempt, since it is all that a CRD can declare.
func (t costTable) addShadows(groups map[string]apiGroup, largest map[string]int64) {
	type spelling struct{ group, category string }
	// stemUse counts the categories with one stem, and the resources that they might hide.
	type stemUse struct{ spellings, resources, resourcesSize int64 }
	byStem, seen, variants := map[string]stemUse{}, sets.New[string](), sets.New[spelling]()
	for group, g := range groups {
		for v := range g.resources {
			for _, category := range v.Categories {
				s := stem(category)
				if !seen.Has(category) {
					seen.Insert(category)
					byStem[s] = stemUse{spellings: byStem[s].spellings + 1}
				}
				if s != category {
					variants.Insert(spelling{group, category})
				}
			}
		}
	}
	for group, g := range groups {
		for v := range g.resources {
			for _, s := range stemsIn(byStem, v) {
				use := byStem[s]
				t[group] += min(use.spellings, fewSpellings) * largest[group]
				byStem[s] = stemUse{use.spellings, use.resources + 1, use.resourcesSize + largest[group]}
			}
		}
	}
	for variant := range variants {
		use := byStem[stem(variant.category)]
		// Each hidden resource names the category in shadowedBy.
		t[variant.group] += use.resources * textSize(variant.category)
		if use.spellings > fewSpellings {
			t[variant.group] += use.resourcesSize
		}
	}
}

// size is the most that v takes as a member or as a shadow. Its plural and its
// group appear three times in either: resourcesByGroup and safeName repeat them.
func (v served) size() int64 {
	return memberCost + 3*textSize(v.Plural, v.in.Group) + textSize(v.in.Version, v.Singular, v.Kind) +
		textSize(v.Verbs...) + textSize(v.ShortNames...)
}

// textSize is the most that the strings take in a JSON list.
func textSize(texts ...string) int64 {
	var size int64
	for _, s := range texts {
		size += int64(len(s) + len(`"",`))
		for _, c := range []byte(s) {
			if c < ' ' || c >= utf8.RuneSelf || c == '"' || c == '\\' || c == '<' || c == '>' || c == '&' {
				size += int64(len(`\u0000`) - 1)
			}
		}
	}
	return size
}

// fitting returns as many of the first names as fit in size.
func fitting(names []string, size int64) []string {
	for i, name := range names {
		size -= textSize(name)
		if size < 0 {
			return names[:i]
		}
	}
	return names
}

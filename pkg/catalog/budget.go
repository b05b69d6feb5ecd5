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
// could expand to gigabytes and take down every replica.
const snapshotBudget = 96 << 20

// What the fixed parts cost: about the larger of their sizes in memory and as JSON.
const (
	categoryCost = 1500
	resourceCost = 800
	memberCost   = 120 // a shadow too
	labelCost    = 40
)

// A bill holds the cost of each API group, or of each definition. Costs are
// estimated from above, and without building anything.
type bill map[string]int64

// overBudget returns the groups that must go, costliest first, for the rest to
// fit, and what the rest leaves of the budget.
func overBudget(groupVersions []discovery.GroupVersion, budget int64) (over []string, left int64) {
	groups := map[string]apiGroup{}
	for i := range groupVersions {
		gv := &groupVersions[i]
		groups[gv.Group] = append(groups[gv.Group], gv)
	}
	costs, largest := bill{}, map[string]int64{}
	for name, g := range groups {
		costs[name], largest[name] = g.cost(budget)
	}
	// Counting shadows takes an index of all categories, so the rest has to fit first.
	over = costs.cutTo(budget)
	for _, name := range over {
		delete(groups, name)
	}
	costs.addShadows(groups, largest)
	over = append(over, costs.cutTo(budget)...)
	return over, budget - costs.total()
}

func (b bill) total() (total int64) {
	for _, cost := range b {
		total += cost
	}
	return total
}

// cutTo removes the costliest items until the total is within budget, and returns them.
func (b bill) cutTo(budget int64) []string {
	total := b.total()
	if total <= budget {
		return nil
	}
	names := slices.SortedFunc(maps.Keys(b), func(x, y string) int { return cmp.Or(cmp.Compare(b[y], b[x]), cmp.Compare(x, y)) })
	n := 0
	for ; total > budget; n++ {
		total -= b[names[n]]
		delete(b, names[n])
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

// cost returns what the group costs without shadows, or any amount past limit,
// and its largest entry. Each member is counted at that size, since one version
// can name the category and another supply the member.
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

// fewSpellings is more than any honest cluster has of one name.
const fewSpellings = 4

// addShadows charges for each pair of a category and a resource that it might
// hide. The resource's group pays for a few spellings of its name. Past those it
// is the spellings that multiply the pairs, so their publishers pay. A CRD can
// publish only the plain one, and so cannot shift its cost to another group.
func (b bill) addShadows(groups map[string]apiGroup, largest map[string]int64) {
	type spelling struct{ group, category string }
	type name struct{ spellings, resources, size int64 }
	byStem, seen, odd := map[string]name{}, sets.New[string](), sets.New[spelling]()
	for group, g := range groups {
		for v := range g.resources {
			for _, category := range v.Categories {
				s := stem(category)
				if !seen.Has(category) {
					seen.Insert(category)
					byStem[s] = name{spellings: byStem[s].spellings + 1}
				}
				if s != category {
					odd.Insert(spelling{group, category})
				}
			}
		}
	}
	for group, g := range groups {
		for v := range g.resources {
			for _, s := range stemsIn(byStem, v) {
				n := byStem[s]
				b[group] += min(n.spellings, fewSpellings) * largest[group]
				byStem[s] = name{n.spellings, n.resources + 1, n.size + largest[group]}
			}
		}
	}
	for s := range odd {
		n := byStem[stem(s.category)]
		b[s.group] += n.resources * textSize(s.category) // For shadowedBy.
		if n.spellings > fewSpellings {
			b[s.group] += n.size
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
		if size -= textSize(name); size < 0 {
			return names[:i]
		}
	}
	return names
}

// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package report

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
)

// row is an object, or several with one cause.
type row struct {
	// items begin with the one that the row shows.
	items []*health.Item
	id    int
	// urgency is that of the worst state in the row or below it. Less is worse.
	urgency int

	placed bool
	depth  int
	// repeats is set if the row above it, its owner's, has the same cause.
	repeats bool
	// elsewhere are the rows of objects that it owns, which stand under another owner.
	elsewhere []*row
}

// cause is the same for the items of a row.
type cause struct {
	state verdict.State
	why   string
	// typeName is set where the same words do not make the same cause for another type.
	typeName string
	// owned lists the rows below it.
	owned string
	// only, if set, limits the row to one object, or to those of one owner.
	only health.Key
}

// tree puts each item under its owner, if that is among them.
type tree struct {
	// merge lets items share a row.
	merge   bool
	owned   map[types.UID][]*health.Item
	rowOf   map[*health.Item]*row
	byCause map[cause]*row
	rows    []*row
}

// arrange returns the rows in the order of the table: the worst first, each followed by what it owns.
func arrange(items []*health.Item, merge bool) []*row {
	t := &tree{merge: merge, owned: map[types.UID][]*health.Item{}, rowOf: map[*health.Item]*row{}, byCause: map[cause]*row{}}
	present := map[types.UID]bool{}
	for _, item := range items {
		present[item.UID] = item.UID != ""
	}
	var roots []*health.Item
	for _, item := range items {
		i := slices.IndexFunc(item.Owners, func(o health.Owner) bool { return present[o.UID] })
		switch {
		case item.Owner != nil && present[item.Owner.UID]:
			t.owned[item.Owner.UID] = append(t.owned[item.Owner.UID], item)
		case i >= 0:
			t.owned[item.Owners[i].UID] = append(t.owned[item.Owners[i].UID], item)
		default:
			roots = append(roots, item)
		}
	}
	for _, item := range items {
		t.assign(item)
	}
	t.place(roots, nil)
	// What is left owns itself in a circle.
	t.place(items, nil)
	return t.rows
}

// assign returns the item's row, or nil if the item owns itself and is still being assigned.
func (t *tree) assign(item *health.Item) *row {
	if r, seen := t.rowOf[item]; seen {
		return r
	}
	t.rowOf[item] = nil
	urgency := slices.Index(verdict.States, item.State)
	var below []int
	for _, owned := range t.owned[item.UID] {
		if r := t.assign(owned); r != nil {
			below, urgency = append(below, r.id), min(urgency, r.urgency)
		}
	}
	slices.Sort(below)
	c := cause{only: item.Key()}
	if t.merge && item.State != verdict.Ready && item.UID != "" {
		c = causeOf(item, slices.Compact(below))
	}
	r := t.byCause[c]
	if r == nil {
		r = &row{id: len(t.byCause), urgency: urgency}
		t.byCause[c] = r
	}
	r.items, t.rowOf[item] = append(r.items, item), r
	return r
}

func causeOf(item *health.Item, below []int) cause {
	c := cause{state: item.State, why: item.Cause()}
	if len(below) > 0 {
		c.owned = fmt.Sprint(below)
	}
	if len(below) > 0 || item.Message == "" {
		c.typeName = item.Type.Name
	}
	if !onlyCounts(item) {
		return c
	}
	c.why, c.typeName = "", item.Type.Name
	if item.State == verdict.Failed {
		c.why = item.Reason
	}
	// Without rows below it, nothing shows that two workloads with the same counts have the same cause.
	if len(below) == 0 {
		c.only.UID = cmp.Or(item.Owner, &health.Owner{UID: item.UID}).UID
	}
	return c
}

// onlyCounts reports whether the item is a workload that says no more than that its pods are not well.
func onlyCounts(item *health.Item) bool {
	isWorkload := item.Type.Group == "apps" || item.Type.Group == "batch" || item.Type.Name == "replicationcontrollers"
	return isWorkload && len(item.Evidence) == 0 && (item.State == verdict.Progressing || item.State == verdict.Failed)
}

// place adds the rows of some items, which are owned by those of parent.
func (t *tree) place(items []*health.Item, parent *row) {
	var firsts []*health.Item
	seen := map[*row]bool{}
	for _, item := range items {
		if r := t.rowOf[item]; !seen[r] {
			seen[r], firsts = true, append(firsts, item)
		}
	}
	slices.SortStableFunc(firsts, t.compare)
	for _, first := range firsts {
		r := t.rowOf[first]
		if r.placed {
			if parent != nil && r.id < parent.id {
				parent.elsewhere = append(parent.elsewhere, r)
			}
			continue
		}
		i := slices.Index(r.items, first)
		r.items[0], r.items[i] = first, r.items[0]
		if parent != nil {
			r.depth = parent.depth + 1
			r.repeats = t.merge && len(first.Message) > minWhy && first.Cause() == parent.items[0].Cause()
		}
		r.placed, t.rows = true, append(t.rows, r)
		var owned []*health.Item
		for _, item := range r.items {
			owned = append(owned, t.owned[item.UID]...)
		}
		t.place(owned, r)
	}
}

func (t *tree) compare(a, b *health.Item) int {
	// A namespace that is being deleted explains all that is in it.
	urgency := func(item *health.Item) int {
		if item.Type.Name == objects.Namespaces.Name && item.State == verdict.Terminating {
			return 0
		}
		return t.rowOf[item].urgency*len(verdict.States) + slices.Index(verdict.States, item.State)
	}
	return cmp.Or(cmp.Compare(urgency(a), urgency(b)), cmp.Compare(a.Namespace, b.Namespace))
}

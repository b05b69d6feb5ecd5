// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package assess

import (
	"context"
	"errors"
	"maps"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/explain"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
)

// entry is what is kept of an object.
type entry struct {
	item    *health.Item
	version string
	// unmet describes the goal's first test that the object fails.
	unmet string
	// refers is set if the state depends on other objects, and undecided until those have been read.
	refers, undecided bool
}

func (a *Assessor) newEntry(object objects.Item) *entry {
	item := health.NewItem(object, a.Judge.Of(object))
	e := &entry{item: item, version: object.Version(), unmet: a.Goal.unmet(object)}
	if !a.Goal.Delete && explain.Needs(object, item.Own) {
		item.Object = new(object)
		e.refers = explain.Decides(item)
		e.undecided = e.refers
	}
	return e
}

// table is the objects of one type, as last seen.
type table struct {
	key     objects.TypeKey
	entries map[health.Key]*entry
	// onlyCounted is the number of Ready objects that have no entry.
	onlyCounted int
	// listed is set once the type has been read whole, and err while it cannot be read.
	listed bool
	err    error
	// unconfirmed are the entries that the list under way has yet to show. It is nil if there is no such list.
	unconfirmed sets.Set[health.Key]
}

func (a *Assessor) table(t objects.Type) *table {
	if a.tables == nil {
		a.tables = map[objects.TypeKey]*table{}
	}
	if a.tables[t.Key()] == nil {
		a.tables[t.Key()] = &table{key: t.Key(), entries: map[health.Key]*entry{}, err: objects.ErrUnlisted}
	}
	return a.tables[t.Key()]
}

// ObjectQuery returns the query whose events Apply takes.
func (a *Assessor) ObjectQuery() objects.Query {
	query := a.Query
	query.Poll = true
	query.Whole = func(t objects.Type) bool { return a.Judge.NeedsWhole(t) || a.Goal.needsWhole() && !t.Optional }
	return query
}

// list reads some types anew. One that fails keeps the objects that were last seen.
func (a *Assessor) list(ctx context.Context, types []objects.Type, lister Lister) {
	for _, t := range types {
		a.Relist(t)
	}
	failures, _ := lister(objects.Listing{Client: a.Client, Types: types, Query: a.ObjectQuery()}).List(ctx, func(b objects.Batch) error {
		a.Apply(b, nil)
		return nil
	})
	failed := sets.New[objects.TypeKey]()
	for _, f := range failures {
		failed.Insert(f.Type.Key())
		// What an earlier listing saw stands, if this one only ran out of time.
		if !errors.Is(f.Err, objects.ErrUnlisted) {
			a.Apply(f, nil)
		}
	}
	for _, t := range types {
		if !failed.Has(t.Key()) {
			a.Apply(objects.Synced{Type: t}, nil)
		}
	}
}

// Relist prepares for a new list of a type, which does not tell what has gone before it.
func (a *Assessor) Relist(t objects.Type) {
	table := a.table(t)
	table.unconfirmed, a.latest = sets.KeySet(table.entries), nil
}

// Apply takes up what a list or a watch has seen. It calls worsened, if that is
// set, after each change that could put something in the goal's way.
func (a *Assessor) Apply(event objects.Event, worsened func()) {
	switch event := event.(type) {
	case objects.Batch:
		table := a.table(event.Type)
		for _, object := range event.Items {
			if a.applyTo(table, event.Event, object) && worsened != nil {
				worsened()
			}
		}
	case objects.Failure:
		a.table(event.Type).err, a.latest = event.Err, nil
	case objects.Synced:
		table := a.table(event.Type)
		maps.DeleteFunc(table.entries, func(key health.Key, _ *entry) bool { return table.unconfirmed.Has(key) })
		table.listed, table.err, table.unconfirmed, a.latest = true, nil, nil, nil
	}
}

// applyTo reports whether the change could put something in the goal's way.
func (a *Assessor) applyTo(t *table, event watch.EventType, object objects.Item) bool {
	key := health.KeyOf(object)
	t.unconfirmed.Delete(key)
	if old := t.entries[key]; event != watch.Deleted && old != nil && old.version != "" && old.version == object.Version() {
		return false
	}
	a.latest = nil
	if event == watch.Deleted {
		delete(t.entries, key)
		return !a.Goal.Delete
	}
	e := a.newEntry(object)
	if a.CountReady && a.scope.refs == nil && e.item.State == verdict.Ready && !e.refers {
		t.onlyCounted++
		return false
	}
	t.entries[key] = e
	return a.Goal.Blocks(&Object{Item: e.item, entry: e})
}

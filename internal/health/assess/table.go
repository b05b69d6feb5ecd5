// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package assess

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kube-categories/kube-categories/internal/health/links"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
)

// table is the result of one list, as last seen: the objects of a type, or those in a namespace, or one of them.
type table struct {
	key     objects.TypeKey
	entries map[types.NamespacedName]*entry
	// onlyCounted is the number of Ready objects that have no entry.
	onlyCounted int
	// listed is set once the list has been read whole, and err while it cannot be read.
	listed bool
	err    error
	// unconfirmed are the entries that the list under way has yet to show. It is nil if there is no such list.
	unconfirmed sets.Set[types.NamespacedName]
}

func (a *Assessor) table(t objects.Type) *table {
	if a.tables[t.Key()] == nil {
		a.tables[t.Key()] = &table{key: t.Key(), entries: map[types.NamespacedName]*entry{}, err: objects.ErrUnlisted}
	}
	return a.tables[t.Key()]
}

// isRefused is not true of a list that has worked before, since a server that is starting refuses everyone.
func (t *table) isRefused() bool {
	return !t.listed && (apierrors.IsForbidden(t.err) || apierrors.IsMethodNotSupported(t.err))
}

// DropUnused forgets the tables that an assessment does not use, since nothing keeps them current.
// It keeps the refusal of a wide list, so that the list is not tried again.
func (a *Assessor) DropUnused(s *Assessment) {
	used := make(sets.Set[*table], len(s.Types))
	for _, t := range s.Types {
		used.Insert(t.table)
	}
	for key, t := range a.tables {
		if !used.Has(t) && (key.Object != "" || !t.isRefused()) {
			delete(a.tables, key)
			a.outdated = true
		}
	}
}

// ObjectQuery returns the query whose events Apply takes.
func (a *Assessor) ObjectQuery() objects.Query {
	query := a.Query
	// The user's selectors are on the chosen types, and do not apply to what those link to.
	query.LabelSelector, query.FieldSelector = "", ""
	query.Poll, query.KeepRepeats = true, !a.dropsReady()
	query.Whole = func(t objects.Type) bool { return a.Judge.NeedsWhole(t) || a.Goal.needsWhole() && !t.Optional }
	return query
}

func (a *Assessor) dropsReady() bool { return a.CountReady && a.scope.refs == nil }

// listRest lists the types that the Look under way has not, and reports whether there were any.
// One that fails keeps the objects that were last seen.
func (a *Assessor) listRest(ctx context.Context, s *Assessment, wrap Wrapper) bool {
	var rest []objects.Type
	for _, t := range s.Types {
		if !a.listedNow.Has(t.table) {
			a.listedNow.Insert(t.table)
			a.Relist(t.Type)
			rest = append(rest, t.Type)
		}
	}
	if len(rest) == 0 {
		return false
	}
	failures, _ := wrap(objects.Listing{Client: a.Client, Types: rest, Query: a.ObjectQuery()}).List(ctx, func(b objects.Batch) error {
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
	for _, t := range rest {
		if !failed.Has(t.Key()) {
			a.Apply(objects.Synced{Type: t}, nil)
		}
	}
	return true
}

// Relist prepares for a new list of a type, which does not tell what has gone before it.
func (a *Assessor) Relist(t objects.Type) {
	table := a.table(t)
	table.unconfirmed, a.outdated = sets.KeySet(table.entries), true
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
		a.table(event.Type).err, a.outdated = event.Err, true
	case objects.Synced:
		table := a.table(event.Type)
		for name := range table.unconfirmed {
			a.remove(table, name)
		}
		table.listed, table.err, table.unconfirmed, a.outdated = true, nil, nil, true
	}
}

// applyTo reports whether the change could put something in the goal's way.
func (a *Assessor) applyTo(t *table, event watch.EventType, object objects.Item) bool {
	name := types.NamespacedName{Namespace: object.Namespace, Name: object.Name}
	old := t.entries[name]
	t.unconfirmed.Delete(name)
	if event != watch.Deleted && old != nil && old.version != "" && old.version == object.Version() {
		return false
	}
	a.outdated = true
	if event == watch.Deleted {
		a.remove(t, name)
		return !a.Goal.Delete
	}
	e := a.newEntry(object)
	if a.Gate && !a.Goal.Delete {
		a.noteEnd(e, old, object)
	}
	if a.dropsReady() && !object.Type.Optional && e.canBeCounted() {
		t.onlyCounted++
		return false
	}
	t.entries[name] = e
	return e.links != nil || e.item.Own.Unproven || a.Goal.Blocks(&Object{Item: e.item, entry: e})
}

// canBeCounted reports whether an object is Ready whatever other objects show, and is unlikely to be looked up for them.
func (e *entry) canBeCounted() bool {
	return e.item.State == verdict.Ready && !e.refers && !e.mayBeOrphan() && e.links == nil && !links.IsNeeded(e.ref().Kind.Group)
}

func (a *Assessor) remove(t *table, name types.NamespacedName) {
	a.past.noteRemoval(t.entries[name])
	delete(t.entries, name)
}

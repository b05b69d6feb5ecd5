// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package assess is what status and wait share. Assessor.Assess says how the chosen
// objects are doing, and Goal.Check says whether that is good enough.
package assess

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/objects"
)

// Selection says which objects count, by a reading of discovery. Package selection has the details.
type Selection interface {
	Types(cluster.Reading) []objects.Type
	// Refs is nil if all objects of the types count. Otherwise only these do, and their dependents.
	Refs(cluster.Reading) []objects.Ref
	Check(r cluster.Reading, warn, note func(string)) error
	Missing(cluster.Reading) error
	Complete(cluster.Reading) bool
	Gap(cluster.Reading) string
}

// Assessor holds what has been seen of a selection's objects. It is not safe for concurrent use.
type Assessor struct {
	Selection Selection
	Goal      *Goal
	// Namespace, if set, is the one that all the objects are in. Its own state counts too.
	Namespace string
	Client    *objects.Client
	Query     objects.Query
	Judge     *health.Judge
	// Trouble, if set, returns why discovery may be out of date.
	Trouble func() error
	// CountReady saves memory for a caller that looks only once, and will show no Ready object.
	CountReady bool

	scope     scope
	namespace Namespace
	tables    map[objects.TypeKey]*table
	lineage   health.Lineage
	// lookupFailures are the types that Infer could not read.
	lookupFailures []objects.Failure
	// latest is nil once something has changed.
	latest *Assessment
}

// Lister makes a listing. It lets a command show its progress, or pass over some failures.
type Lister func(objects.Listing) health.Source

// Look lists the objects anew, reads what their states depend on, and assesses them.
func (a *Assessor) Look(ctx context.Context, r cluster.Reading, lister Lister) *Assessment {
	a.take(r)
	a.ReadNamespace(ctx)
	a.list(ctx, a.types(), lister)
	a.Infer(ctx, a.Assess(r), nil)
	return a.Assess(r)
}

// Assess makes an assessment of what has been seen. It makes no request, and
// returns the same assessment for as long as nothing changes.
func (a *Assessor) Assess(r cluster.Reading) *Assessment {
	a.take(r)
	now, troubled := a.Judge.Now(), a.Trouble != nil && a.Trouble() != nil
	if last := a.latest; last != nil && last.troubled == troubled && (last.until.IsZero() || now.Before(last.until)) {
		return last
	}
	s := &Assessment{Namespace: a.namespace, Missing: a.scope.missing, LookupFailures: a.lookupFailures, named: a.scope.refs != nil, troubled: troubled}
	for _, t := range a.types() {
		table := a.table(t)
		s.Types = append(s.Types, Type{Type: t, Err: table.err, Listed: table.listed, Relisting: table.unconfirmed != nil, Departed: a.scope.hasLost(t)})
		s.onlyCounted += table.onlyCounted
	}
	s.Objects = a.chooseObjects(now)
	for _, o := range s.Objects {
		s.until = earliest(s.until, o.Own.Until)
	}
	// If the chosen types all went with their namespace, any that discovery hides are taken to be like them.
	allGone := len(s.Types) == 0 && len(a.scope.chosen) > 0
	s.Uncertain = a.namespace.Err != nil || len(a.lookupFailures) > 0 || !allGone && (!a.scope.complete || troubled)
	a.latest = s
	return s
}

// earliest takes the zero time for never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// chooseObjects returns each object once, though two types may serve it. Of named objects it returns the family.
func (a *Assessor) chooseObjects(time.Time) []*Object {
	var all []*Object
	seen := sets.New[health.Key]()
	for _, t := range a.types() {
		table := a.table(t)
		for key, e := range table.entries {
			if !seen.Has(key) || key.UID == "" {
				seen.Insert(key)
				all = append(all, &Object{Item: e.item, entry: e, table: table})
			}
		}
	}
	if a.scope.refs == nil {
		return all
	}

	items, byItem := make([]*health.Item, len(all)), make(map[*health.Item]*Object, len(all))
	for i, o := range all {
		items[i], byItem[o.Item] = o.Item, o
	}
	if a.Goal.Delete {
		a.lineage.Listed = a.listed
	}
	family := a.lineage.Find(a.scope.refs, items)
	all = nil
	for i, item := range slices.Concat(family.Named, family.Owned) {
		byItem[item].Dependent = i >= len(family.Named)
		all = append(all, byItem[item])
	}
	for _, item := range family.Missing {
		// Of a type that could never be read, nothing is known to be missing.
		if t := a.tables[item.Type.Key()]; !a.Goal.Delete && (t == nil || t.listed) {
			all = append(all, &Object{Item: item, table: t})
		}
	}
	return all
}

// Namespace is the state of the namespace that the objects are in.
type Namespace struct {
	// Terminating is set while it is being deleted.
	Terminating *health.Item
	// Absent says that it does not exist, and Err that it could not be read.
	Absent, Err error
}

// ReadNamespace reads the namespace anew.
func (a *Assessor) ReadNamespace(ctx context.Context) {
	item, err := health.Namespace(ctx, a.Client, a.Namespace, a.scope.chosen)
	switch {
	case err == nil || errors.Is(err, health.ErrNoNamespace):
		a.namespace = Namespace{Terminating: item, Absent: err}
	case ctx.Err() == nil:
		a.namespace.Err = err
	}
	a.latest = nil
}

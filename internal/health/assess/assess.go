// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package assess is what status and wait share. Assessor.Assess says how the chosen
// objects are doing, and Goal.Check says whether that is good enough.
package assess

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/internal/selection"
)

// Selection says which objects count, by a reading of discovery. Package selection has the details.
type Selection interface {
	// Types are those whose objects all count. Refs is nil unless objects are named instead.
	Types(cluster.Reading) []objects.Type
	Refs(cluster.Reading) []objects.Ref
	Check(r cluster.Reading, warn, note func(string)) error
	Missing(cluster.Reading) error
	Complete(cluster.Reading) bool
	Gap(cluster.Reading) string
}

// Assessor holds what has been seen of a selection's objects. It is not safe for concurrent use.
type Assessor struct {
	Selection Selection
	// Dependents narrows the types in which the dependents of named objects count.
	Dependents selection.Filter
	Goal       *Goal
	// Namespace, if set, is the one that all the objects are in. Its own state counts too.
	Namespace string
	Client    *objects.Client
	Query     objects.Query
	Judge     *health.Judge
	// Trouble, if set, returns why discovery may be out of date.
	Trouble func() error
	// CountReady saves memory for a caller that looks only once, and will show no Ready object.
	CountReady bool
	// Gate is for a wait. It does not trust a container that has only just started, and remembers how a removed Job ended.
	Gate bool

	// onlyLinked forgoes the search below objects of which nothing is known.
	onlyLinked bool

	scope     scope
	namespace Namespace
	tables    map[objects.TypeKey]*table
	// listedNow holds the tables that the Look under way has listed. It is nil between Looks.
	listedNow sets.Set[*table]
	past      *past
	// goneOwners, with their kinds, are what Infer has found, and lookupFailures what it could not read.
	goneOwners     map[types.UID]schema.GroupKind
	lookupFailures []objects.Failure
	// latest is the last assessment, which is outdated once something has changed.
	latest   *Assessment
	outdated bool
}

// Wrapper lets a command show a listing's progress, or pass over some of its failures.
type Wrapper func(objects.Listing) objects.Lister

// Look lists the objects anew, reads what their states depend on, and assesses them.
// It follows links only from objects that it has listed itself, so what they name is read after them.
func (a *Assessor) Look(ctx context.Context, r cluster.Reading, wrap Wrapper) *Assessment {
	a.take(r)
	a.listedNow = sets.New[*table]()
	a.ReadNamespace(ctx)
	for a.listRest(ctx, a.Assess(r), wrap) {
	}
	a.DropUnused(a.Assess(r))
	a.listedNow, a.past.hasLooked = nil, true
	a.Infer(ctx, a.Assess(r), nil)
	return a.Assess(r)
}

// Assess makes an assessment of what has been seen. It makes no request, and
// returns the same assessment for as long as nothing changes.
func (a *Assessor) Assess(r cluster.Reading) *Assessment {
	a.take(r)
	now, troubled := a.Judge.Now(), a.Trouble != nil && a.Trouble() != nil
	if last := a.latest; !a.outdated && last.troubled == troubled && (last.until.IsZero() || now.Before(last.until)) {
		return last
	}
	w := newWalk(a, now)
	if a.scope.refs == nil {
		w.addChosen()
	} else {
		w.addNamed()
	}
	w.judgeAll()
	s := &Assessment{
		Objects: w.objects, Types: w.reads.types(), Namespace: a.namespace, Missing: a.scope.missing, LookupFailures: a.lookupFailures,
		until: w.until, named: a.scope.refs != nil, troubled: troubled,
	}
	// If the chosen types all went with their namespace, any that discovery hides are taken to be like them.
	allGone := len(s.Types) == 0 && len(a.scope.chosen) > 0
	s.Uncertain = a.namespace.Err != nil || len(a.lookupFailures) > 0 || !allGone && (!a.scope.complete || w.hidden || troubled)
	a.latest, a.outdated = s, false
	return s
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
	a.outdated = true
}

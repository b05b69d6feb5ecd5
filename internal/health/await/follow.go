// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package await

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/health/assess"
	"github.com/kube-categories/kube-categories/internal/objects"
)

const (
	// The objects that a state depends on are not watched, but read again this often.
	recheckInterval = 3 * time.Second
	// After reading them, the wait pauses for this many times as long as that took.
	pauseFactor = 10
	// namespaceInterval is how often a namespace that matters is read again.
	namespaceInterval = time.Second
)

// interval is the part of a wait between two whole listings. It keeps the assessment current.
type interval struct {
	*Waiter
	// all follows every type, and not only those that are in the way.
	all bool
	// step is called at each tick, and reports whether the interval is over.
	step     func(context.Context) (done bool, err error)
	followed sets.Set[objects.TypeKey]
	// proving is the start of the settling for which the watches were last asked to catch up.
	proving time.Time
	// nextInference is for the objects that are new, and nextRecheck for the others.
	nextInference, nextRecheck, namespaceRead time.Time
}

func (w *Waiter) follow(ctx context.Context, all bool, step func(context.Context) (bool, error)) error {
	w.learnExtensions(ctx)
	now := time.Now()
	i := &interval{Waiter: w, all: all, step: step, nextRecheck: now.Add(recheckInterval), namespaceRead: now}
	defer w.update()
	return w.Discovery.Follow(ctx, w.Assessor.Client, nil, w.Assessor.ObjectQuery(), w.Unreadable, i)
}

// Event implements cluster.Handler.
func (i *interval) Event(event objects.Event) error {
	i.settling.take(event)
	i.Assessor.Apply(event, func() {
		// The goal may hold again by the next tick.
		if i.isSettling() {
			i.update()
		}
	})
	return nil
}

// Tick implements cluster.Handler.
func (i *interval) Tick(ctx context.Context, follower *objects.Follower) (bool, error) {
	if err := i.takeReading(); err != nil {
		return false, err
	}
	i.update()
	i.releaseDeparted(ctx, func(t assess.Type) bool { return i.followed.Has(t.Key()) && !t.Relisting })
	if i.Discovery.Trouble() == nil {
		i.inferIfDue(ctx)
		i.readNamespaceIfDue(ctx)
	}
	i.update()

	types, before := i.typesToFollow(), i.followed
	i.followed = sets.New[objects.TypeKey]()
	for _, t := range types {
		i.followed.Insert(t.Key())
		if !before.Has(t.Key()) {
			i.Assessor.Relist(t)
		}
	}
	follower.Set(types)
	i.Assessor.DropUnused(i.assessment)
	if since := i.settling.since; i.isSettling() && time.Since(since) >= i.Settle && i.proving != since {
		i.proving = since
		follower.CatchUp()
	}
	return i.step(ctx)
}

// inferIfDue reads what the states of new objects depend on. Now and then it
// does so again for those that are in the way, or for all if all are followed.
func (i *interval) inferIfDue(ctx context.Context) {
	began := time.Now()
	recheck, due := !began.Before(i.nextRecheck), (*assess.Object).Undecided
	switch {
	case began.Before(i.nextInference), !recheck && i.outcome.Undecided == 0:
		return
	case recheck && (i.all || i.isSettling() || len(i.assessment.LookupFailures) > 0):
		due = nil
	case recheck:
		due = func(o *assess.Object) bool { return o.Undecided() || i.Assessor.Goal.Blocks(o) }
	}
	if i.Assessor.Infer(ctx, i.assessment, due) {
		i.nextInference = time.Now().Add(max(listingGap, pauseFactor*time.Since(began)))
	}
	if recheck {
		i.nextRecheck = time.Now().Add(recheckInterval)
	}
}

// readNamespaceIfDue reads the namespace while it is missing, is being deleted, or may explain a failure.
func (i *interval) readNamespaceIfDue(ctx context.Context) {
	matters := i.assessment.Namespace != assess.Namespace{} || len(i.outcome.Unreadable) > 0
	if i.Assessor.Namespace != "" && matters && time.Since(i.namespaceRead) >= namespaceInterval {
		i.Assessor.ReadNamespace(ctx)
		i.namespaceRead = time.Now()
	}
}

// typesToFollow returns the types in which a change could end the wait, or alter what it has to show.
func (i *interval) typesToFollow() []objects.Type {
	all := i.all || i.outcome.Lacking > 0 || i.isSettling()
	var types []objects.Type
	for _, t := range i.assessment.Types {
		key := t.Key()
		if !i.outcome.Excused.Has(key) && (all || i.assessment.AlwaysMatters(t) || i.outcome.Unreadable.Has(key) || i.outcome.ByType[key].Left > 0) {
			types = append(types, t.Type)
		}
	}
	return types
}

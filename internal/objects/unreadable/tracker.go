// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package unreadable

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/objects"
)

const (
	// patience outlasts a follower's longest pause, so a type that is only waiting to retry is not named.
	patience = 10 * time.Second
	// outageTime is how long discovery must fail before that is reported.
	outageTime = 2 * time.Second
)

// Tracker keeps account of the types that a running command cannot read. It reports each cause once, and each
// recovery. While the whole cluster is unreachable, it reports that in place of each type's error.
type Tracker struct {
	Report *Report

	// types holds each one's trouble, or nil if it is synced.
	types map[objects.TypeKey]*trouble
	// back holds the types that have recovered since the last line, and recovering is set while more are coming.
	back       []objects.Type
	recovering bool

	outage                  error
	outageSince, lastOutage time.Time
	outageReported          bool
}

type trouble struct {
	objects.Failure
	since time.Time
	// first is set if the type has never been synced.
	first, reported bool
}

// Expect replaces the types. A new one is unreadable until it is synced.
func (t *Tracker) Expect(types []objects.Type) {
	old := t.types
	t.types = make(map[objects.TypeKey]*trouble, len(types))
	for _, typ := range types {
		state, known := old[typ.Key()]
		if !known {
			state = &trouble{Failure: objects.Failure{Type: typ, Err: objects.ErrUnlisted}, first: true}
		}
		t.types[typ.Key()] = state
	}
}

// Failed takes a follower's failure.
func (t *Tracker) Failed(f objects.Failure) {
	state := cmp.Or(t.types[f.Type.Key()], &trouble{})
	state.Failure = f
	if state.since.IsZero() {
		state.since = time.Now()
	}
	t.types[f.Type.Key()] = state
}

// Synced takes a follower's Synced.
func (t *Tracker) Synced(typ objects.Type) {
	if state := t.types[typ.Key()]; state != nil && state.reported {
		t.back, t.recovering = append(t.back, typ), true
	}
	t.types[typ.Key()] = nil
}

// Failures returns those of all types that are unreadable now.
func (t *Tracker) Failures() []objects.Failure {
	return failures(t.troubles(func(*trouble) bool { return true }))
}

// Tick reports what is due. It takes the reason that discovery cannot be read, or nil, and must be called at least once a second.
func (t *Tracker) Tick(outage error) {
	now := time.Now()
	if t.outage == nil {
		t.outageSince = now
	}
	t.outage = outage
	if outage != nil {
		t.lastOutage = now
		if now.Sub(t.outageSince) >= outageTime {
			t.reportOutage()
		}
		return
	}

	unreported := t.troubles(func(state *trouble) bool { return !state.reported && !errors.Is(state.Err, objects.ErrUnlisted) })
	listing := len(t.troubles(func(state *trouble) bool { return errors.Is(state.Err, objects.ErrUnlisted) })) > 0
	due := sets.New[string]()
	for _, state := range unreported {
		// A 404 is mostly a deleted type, which discovery is about to confirm.
		prompt := state.first && !listing && !apierrors.IsNotFound(state.Err)
		if now.Sub(t.lastOutage) >= patience && (prompt || now.Sub(state.since) >= patience) {
			due.Insert(cause(state.Err))
		}
	}
	t.report(slices.DeleteFunc(slices.Clone(unreported), func(state *trouble) bool { return !due.Has(cause(state.Err)) }))

	switch {
	case t.outageReported && len(unreported) == 0:
		t.Report.Note("The cluster can be seen again.")
		t.outageReported, t.back = false, nil
	case len(t.back) > 0 && !t.recovering && !t.outageReported:
		t.Report.Note("Can read " + t.Report.names(t.back) + " again.")
		t.back = nil
	}
	t.recovering = false
}

func (t *Tracker) reportOutage() {
	if !t.outageReported {
		t.Report.Warn(fmt.Sprintf("cannot see the cluster, since discovery fails: %.*s", maxCauseLength, t.outage))
		t.outageReported = true
	}
}

// Close reports what has not been reported. The result is whether all that matters can be read.
func (t *Tracker) Close(outage error) (whole bool) {
	t.outage = outage
	if outage != nil {
		t.reportOutage()
		return false
	}
	t.report(t.troubles(func(state *trouble) bool { return !state.reported }))
	return t.Report.Excuses(t.Failures())
}

func (t *Tracker) report(states []*trouble) {
	slices.SortFunc(states, func(a, b *trouble) int { return cmp.Compare(a.Type.Name, b.Type.Name) })
	for _, state := range states {
		state.reported = true
	}
	t.Report.Print(failures(states))
}

func (t *Tracker) troubles(selected func(*trouble) bool) []*trouble {
	var states []*trouble
	for _, state := range t.types {
		if state != nil && selected(state) {
			states = append(states, state)
		}
	}
	return states
}

func failures(states []*trouble) []objects.Failure {
	list := make([]objects.Failure, len(states))
	for i, state := range states {
		list[i] = state.Failure
	}
	return list
}

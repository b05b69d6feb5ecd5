// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package unseen

import (
	"cmp"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/objects"
)

const (
	// patience outlasts a follower's longest pause, so a type that is only waiting for its turn to retry is not named.
	patience = 10 * time.Second
	// blindTime is how long discovery must fail before that is told.
	blindTime = 2 * time.Second
)

// Tracker keeps account of the types that a running command cannot see. It tells
// of each cause once, and of each recovery. While the whole cluster is away, the types' own errors are only its effects.
type Tracker struct {
	Report *Report

	// types holds each one's trouble, or nil if it is in step.
	types map[string]*trouble
	// back holds the types that have recovered since the last line, and recovering is set while more are coming.
	back       []objects.Type
	recovering bool

	blindness             error
	blindSince, lastBlind time.Time
	blindTold             bool
}

type trouble struct {
	objects.Failure
	since time.Time
	// first is set if the type has never been in step.
	first, told bool
}

// Expect replaces the types. A new one is unseen until it is in step.
func (t *Tracker) Expect(types []objects.Type) {
	old := t.types
	t.types = make(map[string]*trouble, len(types))
	for _, typ := range types {
		state, known := old[typ.Name]
		if !known {
			state = &trouble{Failure: objects.Failure{Type: typ, Err: objects.ErrUnlisted}, first: true}
		}
		t.types[typ.Name] = state
	}
}

// Failed takes a follower's failure.
func (t *Tracker) Failed(f objects.Failure) {
	state := cmp.Or(t.types[f.Type.Name], &trouble{})
	if state.Failure = f; state.since.IsZero() {
		state.since = time.Now()
	}
	t.types[f.Type.Name] = state
}

// InStep takes a follower's word that it sees the type.
func (t *Tracker) InStep(typ objects.Type) {
	if state := t.types[typ.Name]; state != nil && state.told {
		t.back, t.recovering = append(t.back, typ), true
	}
	t.types[typ.Name] = nil
}

// Failure returns why the type is unseen, or nil.
func (t *Tracker) Failure(typ objects.Type) error {
	if state := t.types[typ.Name]; state != nil {
		return state.Err
	}
	return nil
}

// Tick tells what is due. It takes the reason that discovery cannot be read, or nil, and must be called at least once a second.
func (t *Tracker) Tick(blindness error) {
	now, console := time.Now(), t.Report.Console
	if t.blindness == nil {
		t.blindSince = now
	}
	if t.blindness = blindness; blindness != nil {
		if t.lastBlind = now; now.Sub(t.blindSince) >= blindTime {
			t.tellBlindness()
		}
		return
	}

	untold := t.troubles(func(state *trouble) bool { return !state.told && !errors.Is(state.Err, objects.ErrUnlisted) })
	listing := len(t.troubles(func(state *trouble) bool { return errors.Is(state.Err, objects.ErrUnlisted) })) > 0
	due := sets.New[string]()
	for _, state := range untold {
		// A 404 is mostly a deleted type, which discovery is about to confirm.
		prompt := state.first && !listing && !apierrors.IsNotFound(state.Err)
		if now.Sub(t.lastBlind) >= patience && (prompt || now.Sub(state.since) >= patience) {
			due.Insert(cause(state.Err))
		}
	}
	t.tell(slices.DeleteFunc(slices.Clone(untold), func(state *trouble) bool { return !due.Has(cause(state.Err)) }))

	switch {
	case t.blindTold && len(untold) == 0:
		console.Notef("The cluster can be seen again.")
		t.blindTold, t.back = false, nil
	case len(t.back) > 0 && !t.recovering && !t.blindTold:
		console.Notef("Can read %s again.", t.Report.names(t.back))
		t.back = nil
	}
	t.recovering = false
}

func (t *Tracker) tellBlindness() {
	if !t.blindTold {
		t.Report.Console.Warnf("cannot see the cluster, since discovery fails: %.*s", maxCauseLength, t.blindness)
		t.blindTold = true
	}
}

// Close tells what has not been told. It reports whether all that matters can be seen.
func (t *Tracker) Close(blindness error) (whole bool) {
	if t.blindness = blindness; blindness != nil {
		t.tellBlindness()
		return false
	}
	t.tell(t.troubles(func(state *trouble) bool { return !state.told }))
	return t.Report.Excuses(failures(t.troubles(func(*trouble) bool { return true })))
}

func (t *Tracker) tell(states []*trouble) {
	slices.SortFunc(states, func(a, b *trouble) int { return cmp.Compare(a.Type.Name, b.Type.Name) })
	for _, state := range states {
		state.told = true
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

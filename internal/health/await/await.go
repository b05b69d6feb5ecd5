// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package await waits until the objects of many types meet a goal. Package assess
// says whether they do, and this one keeps time and decides what to watch.
//
// Only a whole listing can end a wait with success. Between listings it follows
// the types that are in the way, which tells it when another listing is worth making.
package await

import (
	"context"
	"errors"
	"time"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/health/assess"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/internal/objects/unreadable"
)

// listingGap is the least time from one whole listing to the next.
const listingGap = 500 * time.Millisecond

// Options say how long a wait goes on.
type Options struct {
	// Settle is how long the goal must hold.
	Settle time.Duration
	// Once looks once, and does not wait.
	Once           bool
	IgnoreNotFound bool
	// MustExist takes a category, a type or a namespace that is missing at the start for a typo.
	MustExist bool
}

// Waiter is one wait.
type Waiter struct {
	Options
	Assessor   *assess.Assessor
	Discovery  *cluster.Poller
	Unreadable *unreadable.Tracker
	// OnListing is called as the first listing of so many types begins.
	OnListing func(types int) (step, stop func())

	// reading is the latest one, and existed is set once every word of the command line has named something.
	reading cluster.Reading
	existed bool
	// outcome is that of the latest assessment.
	assessment *assess.Assessment
	outcome    assess.Outcome

	settling   settling
	departures departures
}

// Run waits until the goal is met, --fail-fast says to stop, or ctx is done. It calls show often, with how far it has come.
func (w *Waiter) Run(ctx context.Context, show func(string)) (Result, error) {
	for {
		confirmed, err := w.look(ctx)
		if err != nil {
			return Result{}, err
		}
		if met := confirmed && w.isMet(); met || w.Once || w.givesUp(ctx) {
			return w.result(ctx, met), nil
		}
		began := time.Now()
		err = w.follow(ctx, w.Assessor.Goal.FailFast, func(context.Context) (bool, error) {
			show(w.progress())
			return w.outcome.Failed || w.isMet() && time.Since(began) >= listingGap, nil
		})
		if err != nil {
			return Result{}, err
		}
		if w.givesUp(ctx) {
			return w.result(ctx, false), nil
		}
	}
}

func (w *Waiter) givesUp(ctx context.Context) bool { return ctx.Err() != nil || w.outcome.Failed }

// look makes a whole listing. It reports whether discovery confirmed its types, before and after.
func (w *Waiter) look(ctx context.Context) (confirmed bool, err error) {
	// The first reading has only just been made.
	first := w.assessment == nil
	fresh := first || w.Discovery.Refresh(ctx) == nil
	if err := w.takeReading(); err != nil {
		return false, err
	}
	if first && w.Assessor.Goal.Delete {
		if err := w.holdUnserved(ctx); err != nil {
			return false, err
		}
	}
	stop := func() {}
	assessment := w.Assessor.Look(ctx, w.reading, func(listing objects.Listing) objects.Lister {
		if stop(); first {
			listing.Query.OnListed, stop = w.OnListing(len(listing.Types))
		}
		return listing
	})
	stop()
	if absent := assessment.Namespace.Absent; absent != nil && first && w.MustExist {
		return false, absent
	}
	w.update()
	for _, t := range w.assessment.Types {
		if t.Err == nil {
			w.Unreadable.Synced(t.Type)
		} else {
			w.Unreadable.Failed(objects.Failure{Type: t.Type, Err: t.Err})
		}
	}
	w.releaseDeparted(ctx, func(t assess.Type) bool { return t.Err == nil && !t.Relisting })
	// A type that has joined meanwhile is not listed yet, and so is in the way.
	fresh = fresh && ctx.Err() == nil && w.Discovery.Refresh(ctx) == nil
	err = w.takeReading()
	w.update()
	return fresh, err
}

// update brings the assessment and its outcome up to date.
func (w *Waiter) update() {
	latest := w.Assessor.Assess(w.reading)
	if latest == w.assessment {
		return
	}
	wasThere := w.assessment == nil || w.assessment.Namespace.Absent == nil
	if absent := latest.Namespace.Absent; absent != nil && wasThere && !w.Assessor.Goal.Delete {
		w.Unreadable.Report.Note("Waiting, since " + absent.Error())
	}
	w.assessment, w.outcome = latest, w.Assessor.Goal.Check(latest)
	types := make([]objects.Type, len(latest.Types))
	for i, t := range latest.Types {
		types[i] = t.Type
	}
	w.Unreadable.Expect(types)
	w.settling.observe(w.outcome.Holds())
}

// takeReading moves on to the latest reading of discovery, and tells the user what that means for the wait.
func (w *Waiter) takeReading() error {
	r, say, chosen := w.Discovery.Reading(), w.Unreadable.Report, w.Assessor.Selection
	if r == w.reading {
		return nil
	}
	if w.reading.Snapshot == nil {
		r.Warn(say.Warn)
	} else if gap := chosen.Gap(r); gap != "" && gap != chosen.Gap(w.reading) {
		say.Warn(gap)
	}
	// The type that a rule misspells may be new.
	if err := w.Assessor.Judge.CheckRules(r.Document, func(string) {}); err != nil {
		return err
	}
	missing, deletion := chosen.Missing(r), w.Assessor.Goal.Delete
	_, hidden := errors.AsType[cluster.MaybeAbsentError](missing)
	switch {
	case missing == nil && !w.existed:
		w.existed = true
		if err := chosen.Check(r, say.Warn, say.Note); err != nil {
			return err
		}
	case missing == nil:
	case w.MustExist && !hidden && !w.existed:
		return missing
	case deletion && !hidden && !w.existed && !w.IgnoreNotFound:
		return errors.Join(missing, errors.New("if it may be gone already, add --ignore-not-found"))
	case (w.assessment == nil || w.assessment.Missing == nil) && (hidden || !deletion):
		say.Note("Waiting, since " + missing.Error())
	}
	w.reading = r
	return nil
}

// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package await

import (
	"slices"
	"time"

	"github.com/kube-categories/kube-categories/internal/health/assess"
	"github.com/kube-categories/kube-categories/internal/objects"
)

// settling keeps account of how long the goal has held.
type settling struct {
	// since is when the goal began to hold, as far as can be seen. It is zero while it does not.
	since time.Time
	// seenUntil has, for each type, the time up to which every change is known to have been seen.
	seenUntil map[objects.TypeKey]time.Time
}

func (s *settling) observe(holds bool) {
	if !holds {
		s.since = time.Time{}
	} else if s.since.IsZero() {
		s.since = time.Now()
	}
}

// take learns from a follower's event which times its watches have covered.
func (s *settling) take(event objects.Event) {
	if s.seenUntil == nil {
		s.seenUntil = map[objects.TypeKey]time.Time{}
	}
	switch event := event.(type) {
	case objects.Synced:
		if event.Polled {
			s.seenUntil[event.Type.Key()] = time.Now()
		} else {
			// No watch has covered the time before this.
			s.since = time.Time{}
		}
	case objects.CaughtUp:
		s.seenUntil[event.Type.Key()] = event.AsOf
	}
}

func (w *Waiter) isSettling() bool { return w.Settle > 0 && !w.settling.since.IsZero() }

// isMet reports whether the goal has held for long enough. Time counts
// only once each watch has shown that it missed nothing in that time.
func (w *Waiter) isMet() bool {
	end := w.settling.since.Add(w.Settle)
	if w.settling.since.IsZero() || time.Now().Before(end) || w.outcome.Undecided > 0 {
		return false
	}
	return w.Settle == 0 || !slices.ContainsFunc(w.assessment.Types, func(t assess.Type) bool {
		return !w.outcome.Excused.Has(t.Key()) && w.settling.seenUntil[t.Key()].Before(end)
	})
}

func (w *Waiter) progress() string {
	if w.isSettling() {
		return w.outcome.Progress + ", settling"
	}
	return w.outcome.Progress
}

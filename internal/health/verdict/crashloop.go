// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"time"
)

// The reasons for a container that is on trial, unless its last run ended with a better one.
const (
	ReasonRestarted = "Restarted"
	ReasonCrashLoop = "CrashLoop"
)

const (
	// provingTime is how long a container without a readiness probe must run before its being ready means anything.
	provingTime = 10 * time.Second
	// longRun is the length of a run after which the kubelet forgets a container's crashes.
	// A restart that is older than this, or that ended such a run, is no sign of a crash loop.
	longRun = 10 * time.Minute
	// trialMargin is added to a trial, because a program does not crash after the same time in each run.
	trialMargin = 30 * time.Second
)

// isOnTrial reports whether a container has been restarted after a short run, and has yet to outlast that run by far.
// The exit code does not matter: a program that its liveness probe kills may well end with 0.
func (c *container) isOnTrial(o *object) bool {
	last := c.LastTerminationState.Terminated
	if c.State.Running == nil || last == nil {
		return false
	}
	var lastRun time.Duration
	// A container that could not be started has 1970 as its start.
	if last.StartedAt.Year() > 1970 {
		lastRun = max(0, last.FinishedAt.Sub(last.StartedAt.Time))
	}
	margin := trialMargin
	if c.RestartCount > 1 {
		margin *= 2
	}
	return lastRun < longRun && !o.reached(c.started(o).Add(min(2*lastRun+margin, longRun)))
}

// betweenCrashes is the verdict on a container that is on trial. One restart is not yet a loop.
func (c *container) betweenCrashes(o *object) Verdict {
	last := c.LastTerminationState.Terminated
	state, reason := Progressing, ReasonRestarted
	if c.RestartCount > 1 {
		state, reason = Failed, ReasonCrashLoop
	}
	v := c.exit(o, state, last, "restarted after ")
	if !hasOwnReason(last) {
		v.Reason = reason
	}
	return v
}

// isUnproven reports whether a container counts as ready only because it has just been started.
func (c *container) isUnproven(o *object) bool {
	if c.State.Running == nil {
		return false
	}
	proven := c.started(o).Add(provingTime)
	// The first test spares most pods the decoding of their spec.
	return o.now.Before(proven) && c.spec(o).ReadinessProbe == nil && !o.reached(proven)
}

// started returns when the present run began. The node's clock may be ahead of the cluster's,
// but the run cannot have begun after the status was written, or after it was read.
func (c *container) started(o *object) time.Time {
	started := c.State.Running.StartedAt.Time
	if !started.After(o.seen) {
		return started
	}
	if written := o.written("status"); !written.IsZero() && written.Before(o.seen) {
		return written
	}
	return o.seen
}

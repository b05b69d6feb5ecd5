// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package monitor

import (
	"fmt"
	"hash/maphash"
	"time"
	"unique"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kube-categories/kube-categories/internal/health/verdict"
)

const (
	// maxReasonRunes bounds what an object's status can make us keep.
	maxReasonRunes = 128
	// clockSlack allows for the clock of a controller, and for the time that its write takes to reach us.
	clockSlack = time.Minute
)

var uidSeed = maphash.MakeSeed()

// object is all that is kept of one.
type object struct {
	present
	// future is nil unless the object's standing changes with time alone.
	future *future
}

// present is what the counts depend on.
type present struct {
	// uid is a hash, or zero if the object has no UID.
	uid     uint64
	outcome unique.Handle[outcome]
	// since is the Unix time from which the object has not been Ready.
	since int64
}

// outcome is what many objects have in common. It has no message, since that can hold secrets.
type outcome struct {
	state  verdict.State
	reason string
	outage bool
	labels labelValues
	// These are for runs.resolve.
	run     verdict.Run
	settled time.Time
}

// future is what an object becomes at some time, unless it changes before then.
type future struct {
	at      time.Time
	becomes object
}

func hashOf(uid types.UID) uint64 {
	if uid == "" {
		return 0
	}
	return maphash.String(uidSeed, string(uid))
}

func newObject(uid types.UID, labels labelValues, s verdict.Standing) object {
	o := object{present: present{uid: hashOf(uid), since: s.Since.Unix(), outcome: unique.Make(outcome{
		state: s.State, reason: fmt.Sprintf("%.*s", maxReasonRunes, s.Reason), outage: s.Outage, labels: labels, run: s.Run, settled: s.Settled,
	})}}
	if s.Next != nil {
		o.future = &future{at: s.Until, becomes: newObject(uid, labels, *s.Next)}
	}
	return o
}

// after sets the time of an object that was old at lastSeen. Old is the zero object if this one is new to us.
// The object's own record is preferred, since replicas agree on that.
func (o object) after(old object, lastSeen, now time.Time) object {
	known := old.present != present{}
	switch is := o.outcome.Value(); {
	case is.state == verdict.Ready:
		o.since = 0
	case known && is.continues(old.outcome.Value()):
		o.since = old.since
	case o.since <= 0, o.since > now.Unix(), known && o.since < lastSeen.Add(-clockSlack).Unix():
		o.since = now.Unix()
	}
	return o
}

// continues reports whether an object's time goes on from an earlier outcome. The time
// that it spent suspended, or may have spent as history, must not count towards an alert.
func (o outcome) continues(old outcome) bool {
	return old.state != verdict.Ready && (!o.outage || old.outage && (old.run.Began.IsZero() || o.run.Owner != ""))
}

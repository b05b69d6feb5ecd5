// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
)

// finding is a check's answer. What it leaves empty stays as the object's own verdict has it.
type finding struct {
	state           verdict.State
	reason, message string
	since           time.Time
	// cause is the same for all objects with this cause. By default it is the reason and the message.
	cause    string
	evidence []health.Evidence

	// These go to the item's fields of the same names. By themselves they leave it to be explained.
	warnings   []health.Warning
	repairable bool
	provenAt   time.Time
}

func (f *finding) apply(item *health.Item) {
	item.Warnings, item.ProvenAt = append(item.Warnings, f.warnings...), cmp.Or(f.provenAt, item.ProvenAt)
	item.Repairable = item.Repairable || f.repairable
	if f.state == "" && f.message == "" && f.cause == "" && len(f.evidence) == 0 {
		return
	}
	own := item.Own
	v := verdict.Verdict{
		State: cmp.Or(f.state, own.State), Reason: cmp.Or(f.reason, own.Reason), Message: cmp.Or(f.message, own.Message),
		Since: cmp.Or(f.since, own.Since), Repairable: item.Repairable,
	}
	item.Set(v)
	item.Evidence = f.evidence
	if len(f.evidence) == 0 || own.Why() != "" && own.Why() != v.Why() {
		item.Evidence = append(item.Evidence, health.Evidence{Source: health.FromStatus, Kind: item.Kind, Name: item.Name, Reason: own.Reason, Message: own.Message})
	}
	item.Evidence[0].Cause = cmp.Or(f.cause, v.Why())
}

// reference is the evidence of another object.
func reference(kind, name, message string) health.Evidence {
	return health.Evidence{Source: health.FromReference, Kind: kind, Name: name, Message: message}
}

func missing(kind, name string) health.Evidence {
	return reference(kind, name, fmt.Sprintf("%s %q not found", strings.ToLower(kind), name))
}

// add records a broken reference. The first gives the state and the reason.
func (f *finding) add(state verdict.State, reason string, e health.Evidence) {
	if !slices.Contains(f.evidence, e) {
		f.state, f.reason = cmp.Or(f.state, state), cmp.Or(f.reason, reason)
		f.message, f.evidence = strings.TrimPrefix(f.message+"; "+e.Message, "; "), append(f.evidence, e)
		// The same release may be about to supply what is missing.
		f.repairable = true
	}
}

// fault records a reference that looks broken. If it could be meant, it is only a warning.
func (f *finding) fault(couldBeMeant bool, reason string, e health.Evidence) {
	if !couldBeMeant {
		f.add(verdict.Failed, reason, e)
	} else if w := (health.Warning{Reason: reason, Message: e.Message}); !slices.Contains(f.warnings, w) {
		f.warnings = append(f.warnings, w)
	}
}

func (f *finding) orNil() *finding {
	if len(f.evidence) == 0 && len(f.warnings) == 0 {
		return nil
	}
	return f
}

// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package verdict tells whether an object is well, and if not, why. It is pure:
// a verdict depends on the object and the time alone.
package verdict

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

const maxReasonLength = 128

// State is the short answer about an object.
type State string

// The states.
const (
	// Ready is doing its job, or has finished well.
	Ready State = "Ready"
	// Progressing is not there yet, and nothing says that it won't be.
	Progressing State = "Progressing"
	// Failed has an error from its controller.
	Failed State = "Failed"
	// Suspended is paused on purpose.
	Suspended State = "Suspended"
	// Terminating is being deleted.
	Terminating State = "Terminating"
	// Unknown has no status that we understand.
	Unknown State = "Unknown"
)

// States lists the states, with the most urgent first.
var States = []State{Failed, Terminating, Progressing, Suspended, Unknown, Ready}

// Verdict is an object's state, and the evidence for it.
type Verdict struct {
	State State
	// Reason is an identifier, or the names of finalizers. Free text is always in Message.
	Reason, Message string
	// Container is the container of a pod that the message is about, if there is one.
	Container string
	// Since is when the state began, or else when the object was created.
	Since time.Time
	// Until, unless it is zero, is when the verdict changes even if the object does not.
	Until time.Time
	// Next is the verdict from Until on. It is nil if Until is zero.
	Next *Verdict
	// Unproven is set if the object is Ready, but too young to be trusted. Until says for how long.
	Unproven bool
	// Unsettled is set on a Ready workload whose pods have changed so lately that one may be between two crashes.
	Unsettled bool
	// Repairable is set on a failure that the release under way may yet repair.
	Repairable bool
	// ByUser is set if a user's rule gave the state. Nothing that we infer may overrule that.
	ByUser bool
}

// At returns the verdict at a later time, provided that the object has not changed.
func (v Verdict) At(now time.Time) Verdict {
	for v.Next != nil && !now.Before(v.Until) {
		v = *v.Next
	}
	return v
}

// Why joins the reason and the message.
func (v Verdict) Why() string { return join(": ", v.Reason, v.Message) }

// outranksPause reports whether the verdict stands even if the object is paused.
func (v Verdict) outranksPause() bool {
	return v.State == Failed || v.Reason == reasonPausedUnavailable
}

// Type is what a verdict needs to know of an object's type.
type Type struct {
	schema.GroupVersionKind
	// HasStatus is true if it has the subresource "status".
	HasStatus bool
}

// Rulebook gives verdicts. The zero Rulebook has no rules. It is safe for concurrent use once its rules are added.
type Rulebook struct {
	// added are the user's rules, which come before those that we ship.
	added, shipped ruleSet
	exceptions     []*exception
	// passive holds the kinds that never report health, and reporting those that do so without /status.
	passive, reporting kindSet
	// emptyFiles are the files from Flux that had no rules.
	emptyFiles []string
}

// NeedsWhole reports whether a verdict can depend on more than an object's metadata.
// Only built-in types are known to be without a status: a CRD can have one without /status.
func (b *Rulebook) NeedsWhole(t Type) bool {
	return t.HasStatus || !scheme.Scheme.Recognizes(t.GroupVersionKind) || b.ruleFor(t) != nil
}

// IsPassive reports whether a type is known never to report health.
func (b *Rulebook) IsPassive(t Type) bool { return b.passive.has(t) }

// MustReport reports whether a type without /status is known to get a status all the same.
func (b *Rulebook) MustReport(t Type) bool { return b.reporting.has(t) }

// Of returns the verdict on an object, which is JSON. The time must be the cluster's.
func (b *Rulebook) Of(t Type, encoded []byte, now time.Time) Verdict {
	return b.at(b.parse(t, encoded, now), now)
}

func (b *Rulebook) parse(t Type, encoded []byte, now time.Time) *object {
	o := parse(t, encoded)
	o.seen = now
	o.HasStatus = o.HasStatus || b.reporting.has(t)
	return o
}

// at returns the verdict at one time, and those that follow it.
func (b *Rulebook) at(o *object, now time.Time) Verdict {
	o.now, o.until = now, time.Time{}
	v := b.ignoringDeletion(o)
	// Some controllers write a sentence where a word belongs.
	if !isIdentifier(v.Reason) {
		v.Reason, v.Message = "", v.Why()
	}
	if o.Metadata.DeletionTimestamp != "" {
		v = terminating(o, v)
	}
	v.Since = cmp.Or(v.Since, o.Metadata.CreationTimestamp.time())
	if v.Until = o.until; !v.Until.IsZero() {
		v.Next = new(b.at(o, v.Until))
	}
	return v
}

func (b *Rulebook) ignoringDeletion(o *object) Verdict {
	var v Verdict
	switch judge, special := builtIn[o.GroupKind().String()]; {
	case special:
		v = judge(o)
	case b.passive.has(o.Type):
		v = passive(o)
	default:
		v = byConvention(o)
	}
	for _, e := range b.exceptions {
		v = e.apply(o, v)
	}
	if o.specIsPaused() && !v.outranksPause() {
		v = Verdict{State: Suspended, Reason: "Suspended", Message: "its spec asks for that", Since: o.pausedSince()}
	}
	if r := b.ruleFor(o.Type); r != nil {
		v = r.apply(o, v)
		v.ByUser = !r.isShipped()
		v.Unproven = v.Unproven && !v.ByUser
	}
	return v
}

// isIdentifier accepts "ErrImagePull", "NOT_READY" and "example.com/Ready=False".
func isIdentifier(reason string) bool {
	return len(reason) <= maxReasonLength && !strings.ContainsFunc(reason, func(r rune) bool {
		return !isUpper(r) && !isLower(r) && !strings.ContainsRune("0123456789_-.,/=", r)
	})
}

// terminating keeps the error or the pause that may be holding up the deletion.
func terminating(o *object, before Verdict) Verdict {
	v := Verdict{State: Terminating, Reason: "Deleting", Since: o.Metadata.DeletionTimestamp.time()}
	// The timestamp is the end of the grace period.
	v.Since = v.Since.Add(-time.Duration(o.Metadata.DeletionGracePeriodSeconds) * time.Second)
	finalizers := o.Metadata.Finalizers
	if o.GroupKind().String() == "Namespace" {
		finalizers, v.Message = append(finalizers, o.Spec.Finalizers...), obstacles(o)
	} else if before.State == Failed {
		v.Message, v.Container = before.Why(), before.Container
	}
	if len(finalizers) > 0 {
		v.Message = join("; ", o.pauseInDeletion(), v.Message)
		v.Reason = "Finalizers: " + strings.Join(finalizers, ", ")
	}
	return v
}

// pauseInDeletion names a pause that keeps the controller from removing its finalizer.
// spec.suspend is not one: Flux and the controllers of Jobs still clean up.
func (o *object) pauseInDeletion() string {
	for _, c := range o.conditions {
		if c.state(false) == Suspended && o.Spec.Suspend != "true" {
			return "it is paused (" + c.verdict(Suspended).Reason + ")"
		}
	}
	if o.Spec.Paused == "true" && o.Group != "apps" {
		return "it is paused (spec.paused)"
	}
	return ""
}

var notFound = regexp.MustCompile(`"[^"]+" not found`)

// missesObject reports whether a message has kube-apiserver's words for an object that does not exist.
func missesObject(message string) bool { return notFound.MatchString(message) }

// join leaves out the empty parts.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

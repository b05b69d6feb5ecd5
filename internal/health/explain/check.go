// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package explain finds the causes that an object's own status does not give:
// in its current Events, in the objects that it refers to, and in its logs.
//
// Each cause has a check, which is a pure function that reads the cluster only
// through a lookup. An Explainer fetches what the checks ask for.
package explain

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
)

// The checks, in the order in which they are tried. An object gets the first finding.
var (
	// deciding may change an object's state.
	deciding = []*check{&ingressBackends, &serviceSelector, &cronJobCreation, &unusedClaim, &replacedPod, &supersededJob}
	// explaining only say why.
	explaining = slices.Concat(podChecks, []*check{&pendingClaim, &podCreation, &workloadPods, &ingressClass, &lastWarning})
	podChecks  = []*check{&lostNode, &scheduling, &imagePull, &containerConfig, &crash, &running, &podSetup}
)

// check looks for one kind of cause.
type check struct {
	name string
	// types are those of the objects that it looks at. A check without any looks at every type, but may not read the content.
	types []string
	// states are those that such an object must have when it is judged alone.
	states []verdict.State
	// when, if set, narrows the objects further.
	when func(*subject) bool
	// reads is all that it may look up.
	reads []*query
	// run returns nil if it finds nothing.
	run func(*subject, lookup) *finding
}

var (
	unready = []verdict.State{verdict.Failed, verdict.Progressing}
	active  = []verdict.State{verdict.Failed, verdict.Progressing, verdict.Unknown, verdict.Ready}
)

func (c *check) declares(q *query) bool { return slices.Contains(c.reads, q) }

func (c *check) takes(typeName string, state verdict.State) bool {
	return slices.Contains(c.states, state) && (c.types == nil || slices.Contains(c.types, typeName))
}

func (c *check) applies(s *subject) bool {
	return c.takes(s.typeName, s.Own.State) && (c.types == nil || s.content != nil) && (c.when == nil || c.when(s))
}

// Needs reports whether some check reads the content of an object with this verdict.
func Needs(object objects.Item, v verdict.Verdict) bool {
	reads := func(c *check) bool { return c.types != nil && c.takes(object.Type.Name, v.State) }
	return slices.ContainsFunc(deciding, reads) || slices.ContainsFunc(explaining, reads)
}

// Decides reports whether some check may change the item's state.
func Decides(item *health.Item) bool {
	s := subjectOf(item)
	return slices.ContainsFunc(deciding, func(c *check) bool { return c.applies(s) })
}

// subject is the object that a check looks at.
type subject struct {
	*health.Item
	typeName string
	content  func() []byte
	// ownsUnready is set if something that it owns is explained too.
	ownsUnready bool

	decodedPod *corev1.Pod
}

func subjectOf(item *health.Item) *subject {
	s := &subject{Item: item, typeName: item.Type.Name}
	if item.Object != nil {
		s.content = item.Object.JSON
	}
	return s
}

// pod decodes once for all the checks.
func (s *subject) pod() *corev1.Pod {
	if s.decodedPod == nil {
		s.decodedPod = decode[corev1.Pod](s.content())
	}
	return s.decodedPod
}

// decode takes as much as fits, since the object is known to be JSON.
func decode[T any](encoded []byte) *T {
	value := new(T)
	_ = json.Unmarshal(encoded, value)
	return value
}

// finding is a check's answer. What it leaves empty stays as the object's own verdict has it.
type finding struct {
	state           verdict.State
	reason, message string
	since           time.Time
	// cause is the same for all objects with this cause. By default it is the reason and the message.
	cause    string
	evidence []health.Evidence
}

// examine applies the first finding of the checks to the subject.
func examine(s *subject, checks []*check, c *cache) {
	for _, check := range checks {
		if !check.applies(s) {
			continue
		}
		if f := check.run(s, lookup{cache: c, check: check, namespace: s.Namespace}); f != nil {
			f.apply(s.Item)
			return
		}
	}
}

func (f *finding) apply(item *health.Item) {
	own := item.Own
	v := verdict.Verdict{State: cmp.Or(f.state, own.State), Reason: cmp.Or(f.reason, own.Reason), Message: cmp.Or(f.message, own.Message), Since: cmp.Or(f.since, own.Since)}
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

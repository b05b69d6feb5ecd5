// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package explain finds the causes that an object's own status does not give:
// in its current Events, in the objects that it refers to, and in its logs.
//
// Each cause has a check, which is a pure function that reads the cluster only
// through a lookup. An Explainer fetches what the checks ask for.
package explain

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
)

// The checks, in the order in which they are tried. An object gets the first finding.
var (
	// deciding may change an object's state.
	deciding = slices.Concat(historyChecks, []*check{
		&ingressBackends, &serviceSelector, &cronJobCreation, &runError, &startingRun, &crashingPods, &unusedClaim, &outgoingRevision,
	})
	historyChecks = []*check{&replacedPod, &supersededJob, &earlierTemplate, &settledRecord}
	// explaining only say why.
	explaining = slices.Concat(podChecks, []*check{&pendingClaim, &podCreation, &workloadPods, &ingressClass, &lastWarning})
	podChecks  = slices.Concat([]*check{&stuckPod}, podCauses)
	podCauses  = []*check{&lostNode, &scheduling, &imagePull, &containerConfig, &crash, &running, &podSetup, &podWarning}
)

// check looks for one kind of cause.
type check struct {
	name string
	// types are those of the objects that it looks at. A check without any looks at every type, but may not read the content.
	types []string
	// states are those that such an object must have when it is judged alone.
	states []verdict.State
	// only and when, if set, narrow the objects further. The first is asked before an object's content is kept.
	only func(verdict.Verdict) bool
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

func (c *check) takes(typeName string, v verdict.Verdict) bool {
	return slices.Contains(c.states, v.State) && (c.types == nil || slices.Contains(c.types, typeName)) && (c.only == nil || c.only(v))
}

func (c *check) applies(s *subject) bool {
	return c.takes(s.typeName, s.Own) && (c.types == nil || s.content != nil) && (c.when == nil || c.when(s))
}

// Needs reports whether some check reads the content of an object with this verdict.
func Needs(object objects.Item, v verdict.Verdict) bool {
	reads := func(c *check) bool { return c.types != nil && c.takes(object.Type.Name, v) }
	return slices.ContainsFunc(deciding, reads) || slices.ContainsFunc(explaining, reads)
}

// Decides reports whether Decide may change the item.
func Decides(item *health.Item) bool {
	s := subjectOf(item)
	return !item.Own.ByUser && slices.ContainsFunc(deciding, func(c *check) bool { return c.applies(s) })
}

// subject is the object that a check looks at.
type subject struct {
	*health.Item
	typeName string
	content  func() []byte
	// ownsUnready is set if something that it owns is explained too.
	ownsUnready bool

	decodedPod     *corev1.Pod
	decodedService *corev1.ServiceSpec
}

func subjectOf(item *health.Item) *subject {
	s := &subject{Item: item, typeName: item.Type.Name}
	if item.Object != nil {
		s.content = item.Object.JSON
	}
	return s
}

func (s *subject) isOwnedBy(kind string) bool { return s.Owner != nil && s.Owner.Kind == kind }

// pod decodes once for all the checks.
func (s *subject) pod() *corev1.Pod {
	if s.decodedPod == nil {
		s.decodedPod = decode[corev1.Pod](s.content())
	}
	return s.decodedPod
}

func (s *subject) service() *corev1.ServiceSpec {
	if s.decodedService == nil {
		s.decodedService = &decode[struct{ Spec corev1.ServiceSpec }](s.content()).Spec
	}
	return s.decodedService
}

// decode takes as much as fits, since the object is known to be JSON.
func decode[T any](encoded []byte) *T {
	value := new(T)
	_ = json.Unmarshal(encoded, value)
	return value
}

// firstFinding returns the first finding of the checks, or nil.
func firstFinding(s *subject, checks []*check, c *cache) *finding {
	for _, check := range checks {
		if !check.applies(s) {
			continue
		}
		if f := check.run(s, lookup{cache: c, check: check, namespace: s.Namespace}); f != nil {
			return f
		}
	}
	return nil
}

// examine applies the first finding of the checks to the subject.
func examine(s *subject, checks []*check, c *cache) {
	if f := firstFinding(s, checks, c); f != nil {
		f.apply(s.Item)
	}
}

// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// Judge gives verdicts on the objects of a cluster, each by itself. It is safe for concurrent use.
type Judge struct {
	rules *verdict.Rulebook
	now   func() time.Time
	// bare holds the types that are known to have no /status. Any other is taken to have it, which never makes for Ready.
	bare atomic.Pointer[sets.Set[schema.GroupVersionResource]]
}

// NewJudge returns a Judge that applies these rules, by this machine's clock.
func NewJudge(rules *verdict.Rulebook) *Judge { return &Judge{rules: rules, now: time.Now} }

// SetClock makes the Judge go by the cluster's time. It must be called before any object is judged.
func (j *Judge) SetClock(now func() time.Time) { j.now = now }

// Now returns the time that verdicts go by.
func (j *Judge) Now() time.Time { return j.now() }

// Learn takes the cluster's discovery. It must be called before any object is judged.
func (j *Judge) Learn(doc *discovery.Document) {
	bare := sets.New[schema.GroupVersionResource]()
	for _, gv := range doc.GroupVersions {
		for _, r := range gv.Resources {
			if !r.HasStatus {
				bare.Insert(gv.ID().WithResource(r.Plural))
			}
		}
	}
	j.bare.Store(&bare)
}

// CheckRules fails if a rule misspells one of the cluster's types, and warns of a rule for a type that it lacks.
func (j *Judge) CheckRules(doc *discovery.Document, warn func(string)) error {
	warnings, err := j.rules.CheckRules(doc)
	for _, warning := range warnings {
		warn(warning)
	}
	return err
}

// TypeOf returns all that a verdict depends on besides the object.
func (j *Judge) TypeOf(t objects.Type) verdict.Type {
	kind := objects.KindOf(t)
	return verdict.Type{GroupVersionKind: kind, HasStatus: !j.bare.Load().Has(kind.GroupVersion().WithResource(t.Resource))}
}

// NeedsWhole is for Query.Whole.
func (j *Judge) NeedsWhole(t objects.Type) bool { return j.rules.NeedsWhole(j.TypeOf(t)) }

// IsPassive reports whether a kind is known never to report health.
func (j *Judge) IsPassive(kind schema.GroupKind) bool {
	return j.rules.IsPassive(verdict.Type{GroupVersionKind: kind.WithVersion("")})
}

// MustReport reports whether a type without /status is known to get a status all the same.
func (j *Judge) MustReport(t objects.Type) bool { return j.rules.MustReport(j.TypeOf(t)) }

// Of returns the verdict on an object.
func (j *Judge) Of(object objects.Item) verdict.Verdict {
	return j.rules.Of(j.TypeOf(*object.Type), object.JSON(), j.now())
}

// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package assess

import (
	"context"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/explain"
)

// Infer reads the Events and the referenced objects that can change a state, as a missing Service changes an Ingress's.
// It looks at the objects that are due, or at all if due is nil. It reports whether there were any.
func (a *Assessor) Infer(ctx context.Context, s *Assessment, due func(*Object) bool) bool {
	if due == nil && a.lookupFailures != nil {
		a.lookupFailures, a.latest = nil, nil
	}
	var (
		entries []*entry
		copies  []*health.Item
	)
	for _, o := range s.Objects {
		if !o.Missing() && o.entry.refers && (due == nil || due(o)) {
			entries, copies = append(entries, o.entry), append(copies, new(*o.entry.item))
		}
	}
	if len(entries) == 0 {
		return false
	}
	failures := a.explainer().Decide(ctx, copies)
	if ctx.Err() != nil {
		return true
	}
	if len(failures) > 0 {
		a.lookupFailures = failures
	}
	for i, e := range entries {
		e.item, e.undecided = copies[i], len(failures) > 0
	}
	a.latest = nil
	return true
}

func (a *Assessor) explainer() *explain.Explainer {
	return explain.New(a.Client, a.scope.reading.Document)
}

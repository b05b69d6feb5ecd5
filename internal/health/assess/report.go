// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package assess

import (
	"context"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects/unreadable"
)

// Report counts all objects, and has copies of those that are shown. Named objects are shown above their dependents.
func (a *Assessor) Report(s *Assessment, shown func(*Object) bool) *health.Report {
	report := &health.Report{Counted: health.Summary{Ready: s.onlyCounted}, Unreadable: unreadable.Matter(s.Failures())}
	report.Complete = !s.Uncertain && len(report.Unreadable) == 0 && len(a.Goal.Check(s).Unreadable) == 0
	items, chosen := make([]*health.Item, len(s.Objects)), map[*health.Item]bool{}
	for i, o := range s.Objects {
		items[i], chosen[o.Item] = o.Item, shown(o)
	}
	keep := func(item *health.Item) bool { return chosen[item] }
	if s.named {
		keep = health.WithOwners(items, keep)
	}
	for _, o := range s.Objects {
		if keep(o.Item) {
			report.Add(a.itemOf(o))
		} else {
			*report.Counted.Count(o.State)++
		}
	}
	if namespace := s.Namespace.Terminating; namespace != nil {
		report.Add(new(*namespace))
	}
	return report
}

// itemOf says why an object is in the way, if its state does not.
func (a *Assessor) itemOf(o *Object) *health.Item {
	item := *o.Item
	switch {
	case item.State != verdict.Ready && item.State != verdict.Unknown:
	case a.Goal.Delete:
		item.Reason, item.Message = "NotDeleted", "nobody has asked to delete it"
	case o.entry.unmet != "" && !o.Dependent:
		item.Reason, item.Message = "ConditionNotMet", o.entry.unmet
	}
	return &item
}

// Explain adds the causes to a report. It changes no state.
func (a *Assessor) Explain(ctx context.Context, report *health.Report) {
	if !a.Goal.Delete {
		a.explainer().Explain(ctx, report.Sorted())
	}
}

// AddLogs adds the end of each failing container's log to a report.
func (a *Assessor) AddLogs(ctx context.Context, report *health.Report) {
	a.explainer().AddLogs(ctx, report.Sorted())
}

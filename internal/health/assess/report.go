// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package assess

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects/unreadable"
)

// Report counts all objects. It has copies of those that are shown or have warnings, and of all that they are dependents of.
func (a *Assessor) Report(s *Assessment, shown func(*Object) bool) *health.Report {
	report := &health.Report{Counted: health.Summary{Ready: s.onlyCounted()}}
	report.Complete = len(unreadable.Matter(s.Failures())) == 0 && a.Goal.Check(s).Complete
	kept := sets.New[*Object]()
	for _, o := range s.Objects {
		for above := o; above != nil && !kept.Has(above) && shown(o); above = above.parent {
			kept.Insert(above)
		}
	}
	for _, o := range s.Objects {
		if kept.Has(o) || len(o.Warnings) > 0 {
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
	if o.parent != nil {
		placeUnder(&item, o.parent.Item)
	}
	switch {
	case item.State != verdict.Ready && item.State != verdict.Unknown:
	case a.Goal.Delete:
		item.Reason, item.Message = "NotDeleted", whyNotDeleted(o)
	case o.entry.unmet != "" && !o.Dependent:
		item.Reason, item.Message = "ConditionNotMet", o.entry.unmet
	}
	return &item
}

// placeUnder makes an object's maker one of its owners, for the table and for JSON.
func placeUnder(item, maker *health.Item) {
	if slices.ContainsFunc(item.Owners, func(owner health.Owner) bool { return owner.UID == maker.UID }) {
		return
	}
	owner := health.Owner{APIVersion: maker.APIVersion, Kind: maker.Kind, Name: maker.Name, UID: maker.UID}
	item.Owners = append(slices.Clip(item.Owners), owner)
	if item.Owner == nil {
		item.Owner = &owner
	}
}

// whyNotDeleted claims no more than is known, since a request to delete that was denied leaves no trace.
func whyNotDeleted(o *Object) string {
	switch {
	case o.parent != nil && o.parent.State != verdict.Terminating:
		return fmt.Sprintf("it goes when %s does", describe(o.parent.entry.ref()))
	case o.Dependent:
		return "it has outlived what made it"
	}
	return "it is not being deleted"
}

// Explain adds the causes to a report of an assessment. It changes no state.
func (a *Assessor) Explain(ctx context.Context, s *Assessment, report *health.Report) {
	a.addHolds(ctx, report.Sorted())
	if !a.Goal.Delete {
		a.explainer().Explain(ctx, report.Sorted())
		a.explainFromBelow(ctx, s, report)
	}
}

// AddLogs adds the end of each failing container's log to a report.
func (a *Assessor) AddLogs(ctx context.Context, report *health.Report) {
	a.explainer().AddLogs(ctx, report.Sorted())
}

// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package await

import (
	"context"
	"time"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/assess"
)

// Result is how a wait ended.
type Result struct {
	// Report names what is left.
	Report *health.Report
	Met    bool
	// Incomplete is set if nothing is in the way but what cannot be read.
	Incomplete bool
	// Progress says in a few words how far it came.
	Progress string
}

// explainTime bounds the search for causes, which goes on after the wait has timed out.
const explainTime = 10 * time.Second

func (w *Waiter) result(ctx context.Context, met bool) Result {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), explainTime)
	defer cancel()
	reachable, goal := w.Discovery.Trouble() == nil, w.Assessor.Goal
	if reachable && !met && !w.Once {
		w.Assessor.Infer(ctx, w.assessment, nil)
		w.update()
	}
	w.close()
	// A dependent that is not in the way may still be the reason that its owner is.
	report := w.Assessor.Report(w.assessment, func(o *assess.Object) bool {
		return goal.Blocks(o) || !met && o.Dependent && !goal.Allow.Passes(o.State)
	})
	if namespace := w.assessment.Namespace.Terminating; met && namespace != nil {
		delete(report.Items, namespace.Key())
	}
	if reachable {
		w.Assessor.Explain(ctx, w.assessment, report)
	}
	settling := w.isSettling() && time.Since(w.settling.since) < w.Settle
	r := Result{Report: report, Met: met, Incomplete: !met && !w.outcome.Blocked && !settling, Progress: w.progress()}
	if r.Incomplete && report.Complete {
		report.Complete, r.Progress = false, r.Progress+", but no whole listing has confirmed that"
	}
	return r
}

// close says what could not be read.
func (w *Waiter) close() {
	w.Unreadable.Close(w.Discovery.Trouble())
	w.Unreadable.Report.Print(w.assessment.OtherFailures())
	w.Unreadable.Report.NoteUnseen(w.assessment.Unseen())
}

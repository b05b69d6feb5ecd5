// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package await

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/assess"
)

const (
	// reportInterval keeps a busy cluster from flooding the terminal.
	reportInterval = time.Second
	// explainInterval is how often the causes are looked for again while no state changes.
	explainInterval = 15 * time.Second
)

// Watch calls show with a report of the objects that are to be shown, and again whenever
// that changes. The result tells of the moment when ctx ended.
func (w *Waiter) Watch(ctx context.Context, shown func(*assess.Object) bool, show func(*health.Report) error) (Result, error) {
	if _, err := w.look(ctx); err != nil {
		return Result{}, err
	}
	var (
		states, printed        string
		lastCheck, lastExplain time.Time
	)
	update := func(ctx context.Context) (bool, error) {
		if time.Since(lastCheck) < reportInterval {
			return false, nil
		}
		lastCheck = time.Now()
		report := w.Assessor.Report(w.assessment, shown)
		// An undecided state may be about to change back.
		if digest(report) == states && time.Since(lastExplain) < explainInterval || printed != "" && report.Complete && w.outcome.Undecided > 0 {
			return false, nil
		}
		states, lastExplain = digest(report), time.Now()
		w.Assessor.Explain(ctx, w.assessment, report)
		// An interrupt may have cost it its causes.
		interrupted := printed != "" && ctx.Err() != nil
		if interrupted || digest(report) == printed {
			return false, nil
		}
		printed = digest(report)
		return false, show(report)
	}
	if _, err := update(ctx); err != nil {
		return Result{}, err
	}
	if err := w.follow(ctx, true, update); err != nil {
		return Result{}, err
	}
	w.close()
	met := w.isMet()
	return Result{Met: met, Incomplete: !met && !w.outcome.Blocked}, nil
}

// digest is equal for reports that say the same.
func digest(report *health.Report) string {
	var b strings.Builder
	fmt.Fprintln(&b, report.Complete, report.Summary())
	for _, item := range report.Sorted() {
		fmt.Fprintln(&b, item.Key(), item.State, item.Why(), item.Warnings)
	}
	return b.String()
}

// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

// report is the table of results.
type report struct {
	title string
	rows  []string
}

func (r *report) add(work, ours, against, result, target, verdict string) {
	r.rows = append(r.rows, fmt.Sprintf("| %s | %s | %s | %s | %s | %s |", work, ours, against, result, target, verdict))
}

func (r *report) print() {
	fmt.Printf("\n%s\n\n| Work | Ours | Against | Ratio | Target | Verdict |\n|---|---|---|---|---|---|\n", r.title)
	for _, row := range r.rows {
		fmt.Println(row)
	}
}

// faster records that we should be target times as fast as a peer. A zero target only informs.
func (r *report) faster(work string, ours time.Duration, peer string, theirs time.Duration, target float64) {
	ratio := float64(theirs) / float64(ours)
	goal, outcome := "none", ""
	if target > 0 {
		goal, outcome = fmt.Sprintf("≥ %g×", target), verdict(ratio >= target)
	}
	r.add(work, ms(ours), peer+": "+ms(theirs), fmt.Sprintf("%.2f× as fast", ratio), goal, outcome)
}

// within records that a ratio should not pass target.
func (r *report) within(work, ours, against string, ratio, target float64) {
	r.add(work, ours, against, fmt.Sprintf("%.2f×", ratio), fmt.Sprintf("≤ %g×", target), verdict(ratio <= target))
}

// compare records a ratio that has no target.
func (r *report) compare(work, ours, against string, ratio float64) {
	r.add(work, ours, against, fmt.Sprintf("%.2f×", ratio), "none", "")
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}

func ms(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }

func mib(bytes int64) string { return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20)) }

func median[T cmp.Ordered](samples []T) T {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}

// timer collects the durations of one operation.
type timer struct {
	operation func() error
	samples   []time.Duration
}

func timed(operation func() error) *timer { return &timer{operation: operation} }

func (t *timer) median() time.Duration { return median(t.samples) }

var order = rand.New(rand.NewPCG(1, 2))

// sample runs each operation once. Their order is shuffled, so that none always
// pays for the garbage of the same neighbour.
func sample(timers ...*timer) error {
	for _, i := range order.Perm(len(timers)) {
		t := timers[i]
		start := time.Now()
		if err := t.operation(); err != nil {
			return err
		}
		t.samples = append(t.samples, time.Since(start))
	}
	return nil
}

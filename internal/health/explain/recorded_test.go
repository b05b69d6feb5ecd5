// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package explain

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/output/report"
	"github.com/kube-categories/kube-categories/test/recorded"
)

// answer returns the table that status would print, and the states in it.
func (f *fixture) answer(t *testing.T, r *health.Report, withLogs bool) (string, health.Summary) {
	t.Helper()
	if failures := f.Decide(t.Context(), r.Sorted()); len(failures) > 0 {
		t.Fatal(failures)
	}
	decided := r.Summary()
	for key, item := range r.Items {
		if item.State == verdict.Ready && len(item.Warnings) == 0 {
			r.Counted.Ready++
			delete(r.Items, key)
		}
	}
	f.Explain(t.Context(), r.Sorted())
	if withLogs {
		f.AddLogs(t.Context(), r.Sorted())
	}
	if r.Summary() != decided {
		t.Errorf("Explain made %v of %v", r.Summary(), decided)
	}
	var out strings.Builder
	if err := report.Print(&output.Printer{Console: output.NewConsole(&out, io.Discard)}, r, report.Options{Now: f.client.Now(), WithNamespace: f.recording.Namespace == ""}); err != nil {
		t.Fatal(err)
	}
	return out.String(), decided
}

func TestIncidents(t *testing.T) {
	for _, incident := range recorded.Incidents(t) {
		t.Run(incident.Name, func(t *testing.T) {
			for _, viewer := range []bool{false, true} {
				f := newFixture(t, incident)
				r := f.collect(t)
				if viewer {
					f.deny(notForViewers...)
				}
				out, summary := f.answer(t, r, viewer)
				incident.Check(t, out, viewer)
				if well := summary == (health.Summary{Ready: summary.Ready}); well != (len(incident.Cause) == 0) {
					t.Errorf("all is Ready: %t in:\n%s", well, out)
				}
				if viewer {
					t.Log("\n" + out)
				}
			}
		})
	}
}

func TestWorkloadsAloneNameTheCause(t *testing.T) {
	// In these the fault is not in a workload.
	elsewhere := []string{"hpa-target", "ingress-service", "selector-typo"}
	for _, incident := range recorded.Incidents(t) {
		t.Run(incident.Name, func(t *testing.T) {
			f := newFixture(t, incident)
			out, summary := f.answer(t, f.collect(t, "deployments.apps", "statefulsets.apps", "jobs.batch", "cronjobs.batch"), true)
			faulty := len(incident.Cause) > 0 && !slices.Contains(elsewhere, incident.Name)
			if allReady := summary.Ready == summary.Total(); allReady == faulty {
				t.Errorf("all is Ready: %t in:\n%s", allReady, out)
			} else if faulty {
				incident.Check(t, out, true)
			}
		})
	}
}

func TestDumps(t *testing.T) {
	for _, c := range []struct {
		name  string
		lines int
		want  []string
	}{
		{"openshift-aws-2021", 12, nil},
		{"openshift-metal-2021", 30, []string{"Role.rbac.authorization.k8s.io", "is invalid", "k8s-app=controller"}},
		{"kurl-2022", 24, []string{"velero-6996dd565b-xl44t"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t, recorded.Dump(t, c.name))
			out, summary := f.answer(t, f.collect(t), false)
			t.Log("\n" + out)
			if lines := strings.Count(out, "\n"); lines > c.lines {
				t.Errorf("got %d lines, want at most %d", lines, c.lines)
			}
			if c.want == nil && summary != (health.Summary{Ready: summary.Ready, Unknown: summary.Unknown}) {
				t.Errorf("a healthy cluster has %v", summary)
			}
			for _, want := range c.want {
				if !strings.Contains(strings.Join(strings.Fields(out), " "), want) {
					t.Errorf("no %q", want)
				}
			}
		})
	}
}

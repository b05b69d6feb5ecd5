// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package monitor

import (
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kube-categories/kube-categories/internal/health/verdict"
)

func ago(d time.Duration) string { return time.Now().Add(-d).UTC().Format(time.RFC3339) }

// readyIs returns a status whose condition Ready has been so for some time.
func readyIs(status, reason string, d time.Duration) string {
	return fmt.Sprintf(`{"conditions":[{"type":"Ready","status":%q,"reason":%q,"lastTransitionTime":%q}]}`, status, reason, ago(d))
}

// wantOldest waits for a change to show. It then checks the state of the first problem,
// and the age in minutes of the oldest outage, which is negative if there is none.
func wantOldest(t *testing.T, m *Monitor, state string, minutes int) {
	t.Helper()
	time.Sleep(2 * time.Second)
	var sum count
	for _, n := range m.published.Load().reports[0].series() {
		sum = sum.plus(n)
	}
	got, gotState, problems := -1, "Ready", statusOf(m).Problems
	if len(problems) > 0 {
		gotState = problems[0].State
	}
	if sum.oldest != 0 {
		got = int(time.Since(time.Unix(sum.oldest, 0)).Minutes())
	}
	if got != minutes || gotState != state || got >= 0 && problems[0].Since.Unix() != sum.oldest {
		t.Fatalf("got %s for %d minutes, want %s for %d: %v", gotState, got, state, minutes, problems)
	}
}

func TestAnOutageKeepsItsTimeUntilTheObjectIsReady(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(serving("example.com", true, "Tako"))
		c.put("takos", "shop/a", readyIs("False", "BuildFailed", 30*time.Minute))
		m := c.start(t, roomy)
		wantOldest(t, m, "Failed", 30)
		c.put("takos", "shop/a", readyIs("Unknown", "Progressing", 0))
		wantOldest(t, m, "Progressing", 30)
		c.putWith("takos", "shop/a", fmt.Sprintf(`"deletionTimestamp":%q,`, ago(0)), readyIs("Unknown", "Progressing", 0))
		time.Sleep(10 * time.Minute)
		wantOldest(t, m, "Terminating", 40)
		c.put("takos", "shop/a", ready)
		wantOldest(t, m, "Ready", -1)

		// We have just seen it Ready, whatever its record says.
		c.put("takos", "shop/a", readyIs("False", "BuildFailed", 24*time.Hour))
		wantOldest(t, m, "Failed", 0)

		// Time spent suspended does not count.
		c.put("takos", "shop/a", readyIs("False", "Paused", 0))
		time.Sleep(2 * time.Hour)
		wantOldest(t, m, "Suspended", -1)
		c.put("takos", "shop/a", readyIs("False", "Creating", 2*time.Hour))
		wantOldest(t, m, "Progressing", 0)

		// The record counts for a failure that we could not see.
		c.put("takos", "shop/a", ready)
		wantOldest(t, m, "Ready", -1)
		c.locked(func() { c.refuse = http.StatusBadGateway })
		c.cutWatches()
		time.Sleep(time.Hour)
		c.locked(func() { c.refuse = 0 })
		c.put("takos", "shop/a", readyIs("False", "BuildFailed", 20*time.Minute))
		time.Sleep(10 * time.Second)
		wantOldest(t, m, "Failed", 20)
	})
}

func TestABusyNamespaceHasNoOldOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(serving("example.com", true, "Tako"))
		m := c.start(t, roomy)
		for i := range 20 {
			c.put("takos", fmt.Sprint("ci/", i), readyIs("False", "Creating", 0))
			c.put("takos", fmt.Sprint("ci/", i-1), ready)
			time.Sleep(5 * time.Minute)
			wantOldest(t, m, "Progressing", 5)
		}
	})
}

func TestAChangeThatTimeAloneBringsCountsFromItsMoment(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(serving("cert-manager.io", true, "Certificate"))
		expiring := func(in time.Duration) string {
			return fmt.Sprintf(`{"notAfter":%q,"conditions":[{"type":"Ready","status":"True","lastTransitionTime":%q}]}`, ago(-in), ago(24*time.Hour))
		}
		c.put("certificates", "shop/a", expiring(time.Minute))
		m := c.start(t, roomy)
		c.put("certificates", "shop/a", expiring(time.Hour))
		time.Sleep(time.Hour - 4*time.Second)
		wantOldest(t, m, "Ready", -1)
		time.Sleep(2 * time.Second)
		wantOldest(t, m, string(verdict.Failed), 0)
		time.Sleep(time.Hour)
		wantOldest(t, m, string(verdict.Failed), 60)
		if lists := c.count(false); lists != 1 {
			t.Errorf("%d lists", lists)
		}
	})
}

func TestAStuckPodIsFailedOnlyInACurrentRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(serving("", true, "Pod"), serving("batch", true, "CronJob", "Job"))
		ownedBy := func(kind, name string) string {
			return fmt.Sprintf(`"creationTimestamp":%q,"ownerReferences":[{"kind":%q,"name":%q,"uid":"shop/%[3]s","controller":true}],`, ago(time.Hour), kind, name)
		}
		c.putWith("pods", "shop/a", ownedBy("Job", "run"), `{"phase":"Pending","containerStatuses":[{"state":{"waiting":{"reason":"ErrImagePull"}}}]}`)
		m := c.start(t, roomy)
		wantOldest(t, m, "Progressing", 60)
		c.putWith("jobs", "shop/run", ownedBy("CronJob", "backup"), `{"active":1}`)
		c.put("cronjobs", "shop/backup", `{"active":[{}]}`)
		wantOldest(t, m, "Failed", 60)
		c.putWith("cronjobs", "shop/backup", fmt.Sprintf(`"generation":2,"managedFields":[{"time":%q,"fieldsV1":{"f:spec":{}}}],`, ago(0)), `{"active":[{}]}`)
		wantOldest(t, m, "Progressing", 60)
	})
}

func TestAFailedRunIsHistoryOnceItsCronJobHasSucceeded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(serving("batch", true, "CronJob", "Job"))
		c.putWith("jobs", "shop/run", fmt.Sprintf(`"creationTimestamp":%q,"ownerReferences":[{"kind":"CronJob","name":"backup","uid":"shop/backup"}],`, ago(time.Hour)),
			fmt.Sprintf(`{"conditions":[{"type":"Failed","status":"True","lastTransitionTime":%q}]}`, ago(50*time.Minute)))
		m := c.start(t, roomy)
		wantOldest(t, m, "Unknown", -1)
		// While its next run is under way, only the Job shows the failure.
		c.put("cronjobs", "shop/backup", fmt.Sprintf(`{"active":[{}],"lastScheduleTime":%q,"lastSuccessfulTime":%q}`, ago(0), ago(2*time.Hour)))
		wantOldest(t, m, "Failed", 50)
		c.put("cronjobs", "shop/backup", fmt.Sprintf(`{"lastScheduleTime":%q,"lastSuccessfulTime":%q}`, ago(time.Minute), ago(0)))
		wantOldest(t, m, "Ready", -1)
		wantBrief(t, m, "True AllReady 2/2")
	})
}

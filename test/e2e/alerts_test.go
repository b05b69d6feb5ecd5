// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/kube-categories/kube-categories/test/harness"
)

func TestAlertRules(t *testing.T) {
	t.Parallel()
	promtool, err := harness.Tool("promtool")
	need(t, err)
	succeed(t, exec.CommandContext(t.Context(), promtool, "test", "rules", "testdata/alerts.yaml"))
}

func TestMetricsAndAlerts(t *testing.T) {
	e := bare(t)
	e.grantToServer("all", `{apiGroups: ["", apps, batch, autoscaling], resources: ["*"], verbs: [list, watch]}`)
	server := e.serve("--health-categories=all")
	e.install(takos("seafoods"))
	e.category("seafoods")
	before := e.metric(server, `kube_categories_discovery_readings_total{result="unchanged"}`)
	e.category("seafoods")
	if after := e.metric(server, `kube_categories_discovery_readings_total{result="unchanged"}`); after <= before {
		t.Errorf("the count of readings stayed at %v", after)
	}
	equal(t, e.metric(server, "kube_categories_categories"), 3)
	equal(t, e.metric(server, "kube_categories_build_info"), 1)
	equal(t, e.metric(server, `kube_categories_discovery_readings_total{result="failed"}`), 0)
	equal(t, e.metric(server, "kube_categories_discovery_reading_duration_seconds_count") > before, true)

	// Each metric that an alert uses exists.
	e.kubectl("create deployment stuck --image=example")
	e.eventually(func() error {
		_, err := server.Metric(t.Context(), "kube_categories_not_ready_since")
		return err
	})
	e.waitForMetric(server, "kube_categories_health_complete", 1)
	rules, err := os.ReadFile(harness.Path("artifacts/chart/alerts.yaml"))
	e.ok(err)
	for _, name := range regexp.MustCompile(`kube_categories_\w+`).FindAllString(string(rules), -1) {
		e.metric(server, name)
	}
	mainMetrics, err := e.Admin.Get(t.Context(), "/metrics")
	e.ok(err)
	contains(t, string(mainMetrics), `aggregator_unavailable_apiservice{name="v1alpha1.kube-categories.dev"} 0`)
}

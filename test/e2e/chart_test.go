// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

func TestChartOptions(t *testing.T) {
	e := bare(t)
	render := func(args ...string) result {
		return run(t, e.helmCommand("template kube-categories artifacts/chart --set image.repository="+testImage, args...))
	}
	contains(t, render("--set", "replica=3").stderr, "replica")
	contains(t, render("--set", "tls.mode=none").stderr, "/tls/mode")
	contains(t, render("--set", "tls.mode=existingSecret").stderr, "tls.existingSecret.name is required")
	contains(t, render("--set", "tls.mode=existingSecret,tls.existingSecret.name=own").stderr, "found no ca.crt")

	// What GitOps renders without a cluster is the same each time, and holds no key.
	for _, args := range [][]string{
		{"--set", "tls.mode=certManager"},
		{"--set", "tls.mode=certManager,tls.certManager.issuerRef.name=corporate,tls.certManager.issuerRef.kind=ClusterIssuer"},
		{"--set", "tls.mode=existingSecret,tls.existingSecret.name=own", "--set-file", "tls.existingSecret.caBundle=" + e.WriteFile(e.CA.PEM)},
	} {
		r := render(args...)
		equal(t, r, result{stdout: render(args...).stdout})
		lacks(t, r.stdout, "kind: Secret", "insecureSkipTLSVerify")
	}

	// Neither operator runs here, and these CRDs have open schemas.
	e.install(corpus.New("Issuer", "cert-manager.io"), corpus.New("Certificate", "cert-manager.io"),
		corpus.New("ServiceMonitor", "monitoring.coreos.com"), corpus.New("PrometheusRule", "monitoring.coreos.com"))
	digest := "sha256:" + strings.Repeat("0", 64)
	everything := []string{"--values", e.WriteFile(fmt.Appendf(nil, `
image: {digest: %q}
imagePullSecrets: [{name: pull}]
tls: {mode: certManager}
extraArgs: [--max-watches=9]
podLabels: {team: platform}
podAnnotations: {note: "1"}
priorityClassName: system-cluster-critical
nodeSelector: {pool: system}
tolerations: [{operator: Exists}]
affinity: {podAntiAffinity: {}}
topologySpreadConstraints: [{topologyKey: zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}]
serviceMonitor: {enabled: true, labels: {release: prometheus}}
prometheusRule: {enabled: true, labels: {release: prometheus}}
`, digest))}
	e.helmUpgrade(everything...)
	contains(t, e.kubectl("-n kube-categories get deployment kube-categories -o yaml"),
		testImage+"@"+digest, "name: pull", "- --max-watches=9", "team: platform", `note: "1"`, "priorityClassName: system-cluster-critical",
		"pool: system", "operator: Exists", "podAntiAffinity", "topologyKey: zone")
	contains(t, e.kubectl("-n kube-categories get servicemonitors,prometheusrules -l release=prometheus -o yaml"),
		"serverName: "+harness.ServiceHost, "alert: KubeCategoriesAPIUnavailable")

	// An upgrade leaves alone the bundle that cert-manager injects.
	e.kubectl("patch apiservice", harness.APIService, "--type=merge", "-p", `{"spec":{"caBundle":"aW5qZWN0ZWQ="}}`)
	e.helmUpgrade(everything...)
	equal(t, e.caBundle(), "injected")

	succeed(t, e.helmCommand("uninstall kube-categories"))
	e.wantNothingLeft("issuers,certificates,servicemonitors,prometheusrules")
}

func TestMetricsAndAlerts(t *testing.T) {
	e, server := served(t)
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
	rules, err := os.ReadFile(harness.Path("artifacts/chart/alerts.yaml"))
	e.ok(err)
	for _, name := range regexp.MustCompile(`kube_categories_\w+`).FindAllString(string(rules), -1) {
		e.metric(server, name+" ")
	}
	mainMetrics, err := e.Admin.Get(t.Context(), "/metrics")
	e.ok(err)
	contains(t, string(mainMetrics), `aggregator_unavailable_apiservice{name="v1alpha1.kube-categories.dev"} 0`)

}

// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"
)

func TestExceptionsAreWellFormed(t *testing.T) {
	strict := yaml.NewDecoder(bytes.NewReader(shippedExceptions))
	strict.KnownFields(true)
	var all []*exception
	if err := strict.Decode(&all); err != nil {
		t.Fatal(err)
	}
	for _, e := range all {
		if _, err := e.compile(); err != nil || len(e.Kinds) == 0 || !slices.Contains(States, e.State) {
			t.Errorf("%+v: %v", e, err)
		}
	}
}

func TestCrossplane(t *testing.T) {
	const (
		revision   = "CompositionRevision.apiextensions.crossplane.io"
		definition = "ManagedResourceDefinition.apiextensions.crossplane.io"
		synced     = "Synced=True/ReconcileSuccess"
		deleted    = "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z', finalizers: [a]}, "
	)
	check(t, NewRulebook(), []example{
		{"", says(synced, "Ready=False/Unavailable"), "Failed Unavailable"},
		{"", says("Synced=False/ReconcilePaused", "Ready=False/Unavailable"), "Failed Unavailable"},
		{"", says("Synced=False/ReconcileError/denied", "Ready=False/Unavailable"), "Failed ReconcileError: denied"},
		{"", says(synced, "Ready=False/Creating"), "Progressing Creating"},
		{"", says(synced), "Progressing"},
		{"Distribution.cloudfront.aws.crossplane.io", says(synced, "Ready=False/Unavailable"), "Progressing"},
		{"", says("Ready=False/Unavailable"), "Progressing"},
		{"", third + says(synced+"@2", "Ready=False/Unavailable"), "Progressing GenerationBehind"},
		{"", deleted + says("Synced=False/ReconcilePaused", "Ready=True"), "Terminating Finalizers: a: it is paused (ReconcilePaused)"},
		{"", deleted + says("Synced=False/ReconcilePaused", "Ready=False/Unavailable"), "Terminating Finalizers: a: it is paused (ReconcilePaused); Unavailable"},
		{revision, "spec: {}", "Ready"},
		{revision, says(synced, "ValidPipeline=True/ValidPipeline"), "Ready"},
		{revision, says(synced, "ValidPipeline=False/MissingCapabilities"), "Failed MissingCapabilities"},
		{"CronOperation.ops.crossplane.io", says(synced, "Scheduling=True/ScheduleActive"), "Ready"},
		{"CronOperation.ops.crossplane.io", says(synced, "Scheduling=False/ScheduleInvalid"), "Failed"},
		{"WatchOperation.ops.crossplane.io", says(synced, "Watching=True/WatchActive"), "Ready"},
		{definition, says("Established=False/InactiveManagedResource"), "Ready InactiveManagedResource"},
		{definition, third + says("Established=False/InactiveManagedResource@2"), "Progressing"},
		{definition, says("Established=Unknown/PendingManagedResource"), "Progressing"},
		{"ProviderRevision.pkg.crossplane.io", "spec: {desiredState: Inactive}, " + says("Healthy=False/UnhealthyPackageRevision"), "Ready Inactive"},
		{"ProviderRevision.pkg.crossplane.io", "spec: {desiredState: Active}, " + says("Healthy=False/UnhealthyPackageRevision"), "Failed"},
		{"ClusterProviderConfig.helm.m.crossplane.io", "status: {users: 2}", "Ready"},
		{"ProviderConfig.example.com", "spec: {}", "Ready"},
		{"ProviderConfig.example.com", says("Ready=False/InvalidCredentials"), "Failed"},
	})
}

func TestCertificates(t *testing.T) {
	const certificate, failedOnce = "Certificate.cert-manager.io", "status: {lastFailureTime: '2026-01-01T00:00:00Z', "
	const expired = "notAfter: '2020-01-01T00:00:00Z', "
	b := NewRulebook()
	check(t, b, []example{
		{certificate, says("Ready=False/DoesNotExist", "Issuing=True/DoesNotExist"), "Progressing"},
		{certificate, failedOnce + conditions("Ready=True", "Issuing=False/policy.cert-manager.io/no policy approved it") + "}", "Failed policy.cert-manager.io: no policy approved it"},
		{certificate, failedOnce + conditions("Ready=True", "Issuing=True/Renewing") + "}", "Failed IssuanceFailed"},
		{certificate, "status: {" + expired + conditions("Ready=True") + "}", "Failed Expired: the certificate expired at 2020-01-01T00:00:00Z"},
		{certificate, failedOnce + expired + conditions("Ready=True", "Issuing=False/Denied/no") + "}", "Failed Expired: the certificate expired at 2020-01-01T00:00:00Z; Denied: no"},
	})
	notAfter := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	v := b.Of(typeNamed(certificate), toJSON(t, "status: {"+expired+conditions("Ready=True")+"}"), notAfter.Add(-time.Hour))
	if later := v.At(notAfter); !v.Until.Equal(notAfter) || v.At(notAfter.Add(-time.Second)).State != Ready || later.State != Failed || !later.Since.Equal(notAfter) {
		t.Errorf("got %+v, and then %+v", v, later)
	}
}

func TestFlux(t *testing.T) {
	const kustomization, requested = "Kustomization.kustomize.toolkit.fluxcd.io", "metadata: {annotations: {reconcile.fluxcd.io/requestedAt: b}}, "
	trying := func(last, revision string) string {
		return "status: {lastAttemptedRevision: " + revision + ", history: [{lastReconciledStatus: " + last + ", metadata: {revision: a}}, {lastReconciledStatus: HealthCheckFailed}], " +
			conditions("Ready=Unknown/Progressing", "Reconciling=True/Progressing") + "}"
	}
	b := NewRulebook()
	check(t, b, []example{
		{kustomization, trying("HealthCheckFailed", "a"), "Failed HealthCheckFailed"},
		{kustomization, trying("PruneFailed", "a"), "Failed PruneFailed"},
		{kustomization, trying("ReconciliationFailed", "a"), "Failed ReconciliationFailed"},
		{kustomization, trying("ReconciliationSucceeded", "a"), "Progressing"},
		{kustomization, requested + "spec: {}, " + says("Ready=True"), "Progressing ReconcileRequested"},
		{kustomization, requested + "spec: {}, status: {lastHandledReconcileAt: b, " + conditions("Ready=True") + "}", "Ready"},
		{kustomization, requested + "spec: {}, " + says("Ready=False/BuildFailed"), "Progressing ReconcileRequested: the controller has not handled the reconciliation that was requested; BuildFailed"},
		{kustomization, requested + "spec: {suspend: true}, " + says("Ready=False/BuildFailed"), "Failed BuildFailed"},
		{"HelmRepository.source.toolkit.fluxcd.io", requested + "spec: {type: oci}, status: {}", "Ready"},
	})
	for revision, want := range map[string]bool{"a": false, "b": true} {
		if v := b.Of(typeNamed(kustomization), toJSON(t, trying("HealthCheckFailed", revision)), time.Now()); v.Repairable != want {
			t.Errorf("revision %s: got %+v", revision, v)
		}
	}
}

func TestDependentsAtRest(t *testing.T) {
	const autoscaler, revision = "PodAutoscaler.autoscaling.internal.knative.dev", "Revision.serving.knative.dev"
	const deleting, machines = "DeletingPolicy.policies.kyverno.io", "MachineHealthCheck.cluster.x-k8s.io"
	routed := func(state string) string {
		return "metadata: {labels: {serving.knative.dev/routingState: " + state + "}}, "
	}
	check(t, NewRulebook(), []example{
		{"Image.caching.internal.knative.dev", "spec: {}", "Ready"},
		{autoscaler, says("Active=False/NoTraffic", "Ready=False/NoTraffic", "SKSReady=Unknown/NotReady"), "Ready NoTraffic"},
		{autoscaler, "spec: {reachability: Reachable}, " + says("Active=False/TimedOut", "Ready=False/TimedOut"), "Failed TimedOut"},
		{autoscaler, "spec: {reachability: Unreachable}, " + says("Active=False/TimedOut", "Ready=False/TimedOut"), "Ready"},
		{"ServerlessService.networking.internal.knative.dev", says("Ready=Unknown/NoHealthyBackends"), "Ready"},
		{revision, routed("active") + says("Ready=True", "Active=False/NoTraffic"), "Ready"},
		{revision, routed("active") + says("Ready=False/ProgressDeadlineExceeded"), "Failed"},
		{revision, routed("reserve") + says("Ready=False/ProgressDeadlineExceeded"), "Ready NotRouted"},
		{deleting, "spec: {}", "Ready"},
		{deleting, "status: {lastExecutionTime: '2026-01-01T00:00:00Z', conditionStatus: {}}", "Ready"},
		{deleting, "status: {conditionStatus: {" + conditions("RBACPermissionsGranted=False/Failed") + "}}", "Failed"},
		{machines, "status: {currentHealthy: 3, expectedMachines: 4, " + conditions("RemediationAllowed=True") + "}", "Progressing LessHealthy"},
		{machines, "status: {expectedMachines: 4, " + conditions("RemediationAllowed=False/TooManyUnhealthy") + "}", "Failed TooManyUnhealthy"},
	})
}

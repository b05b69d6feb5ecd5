// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import "testing"

// TestProjects has statuses in the shapes that widely used operators write.
func TestProjects(t *testing.T) {
	const (
		shoot     = "Shoot.core.gardener.cloud"
		volume    = "Volume.longhorn.io"
		percona   = "PerconaXtraDBCluster.pxc.percona.com"
		collector = "OpenTelemetryCollector.opentelemetry.io"
	)
	ceph := func(health string) string {
		return "status: {phase: Ready, state: Created, ceph: {health: " + health + ", previousHealth: HEALTH_ERR}, " + conditions("Ready=True/ClusterCreated") + "}"
	}
	garden := func(state string) string {
		return "status: {lastOperation: {type: Reconcile, state: " + state + ", description: quota}, " + conditions("APIServerAvailable=True", "EveryNodeReady=True") + "}"
	}
	check(t, NewRulebook(), []example{
		// Strimzi.
		{"", says("Warning=True/KafkaStorage", "Ready=True"), "Ready"},
		{"", says("NotReady=True/TimeoutException/Exceeded timeout of 300000ms"), "Failed TimeoutException"},
		{"", says("Rebalancing=True"), "Progressing"},
		// Config Connector, Azure Service Operator and AWS Controllers for Kubernetes.
		{"", says("Ready=True/UpToDate"), "Ready"},
		{"", says("Ready=False/DependencyNotReady/reference is not ready"), "Progressing"},
		{"", says("Ready=False/UpdateFailed/googleapi: 403"), "Failed"},
		{"", "status: {conditions: [{type: Ready, status: 'False', reason: Reconciling, severity: Info}]}", "Progressing"},
		{"", says("ACK.ResourceSynced=True"), "Ready"},
		{"", says("ACK.Terminal=True//InvalidParameter", "ACK.ResourceSynced=False"), "Failed"},
		// Flagger.
		{"", "status: {phase: Initialized, " + conditions("Promoted=True/Initialized") + "}", "Ready"},
		{"", "status: {phase: WaitingPromotion, " + conditions("Promoted=Unknown/WaitingPromotion") + "}", "Progressing"},
		{"", "status: {phase: Failed, " + conditions("Promoted=False/Failed/analysis failed") + "}", "Failed Failed: analysis failed"},
		// KServe.
		{"", "status: {modelStatus: {transitionStatus: UpToDate}, " + conditions("Ready=True", "Stopped=False") + "}", "Ready"},
		{"", "status: {modelStatus: {transitionStatus: BlockedByFailedLoad}, " + conditions("Ready=True") + "}", "Failed BlockedByFailedLoad"},
		// Velero.
		{"Backup.velero.io", "status: {phase: PartiallyFailed, errors: 2}", "Failed"},
		{"Backup.velero.io", "status: {phase: Finalizing}", "Progressing"},
		{"DataUpload.velero.io", "status: {phase: Accepted}", "Progressing"},
		{"Schedule.velero.io", "status: {phase: Enabled}", "Ready"},
		{"BackupStorageLocation.velero.io", "status: {phase: Unavailable, message: no such bucket}", "Progressing Unavailable: no such bucket"},
		// Rook.
		{"", ceph("HEALTH_OK"), "Ready"},
		{"", ceph("HEALTH_WARN"), "Failed HEALTH_WARN"},
		{"", ceph("HEALTH_ERR"), "Failed HEALTH_ERR"},
		// Percona.
		{percona, "status: {state: ready, " + conditions("initializing=True", "error=True/ErrorReconcile", "ready=True") + "}", "Ready"},
		{percona, "status: {state: initializing, " + conditions("ready=True", "initializing=True") + "}", "Progressing"},
		{percona, "status: {state: error, " + conditions("ready=True", "error=True/ErrorReconcile/no secret") + "}", "Failed ErrorReconcile: no secret"},
		{percona, "status: {state: paused}", "Suspended"},
		// MariaDB and Kueue.
		{"Backup.k8s.mariadb.com", says("Complete=True/JobComplete/Success"), "Ready"},
		{"Backup.k8s.mariadb.com", says("Complete=True/JobFailed/Failed"), "Failed JobFailed"},
		{"", says("QuotaReserved=True", "Admitted=True", "Finished=True/Failed/backoff limit"), "Failed Failed: backoff limit"},
		{"", says("QuotaReserved=False/Pending/insufficient quota"), "Progressing Pending"},
		{"", says("Active=False/FlavorNotFound"), "Failed"},
		// Keycloak.
		{"", says("Ready=True", "HasErrors=False", "RollingUpdate=False"), "Ready"},
		{"", says("Done=False", "Started=True", "HasErrors=False"), "Progressing"},
		{"", says("Ready=False", "HasErrors=True//no database"), "Failed"},
		// Kyverno.
		{"ValidatingPolicy.policies.kyverno.io", "status: {conditionStatus: {ready: true, " + conditions("WebhookConfigured=True/Succeeded") + "}}", "Ready"},
		{"", "status: {conditionStatus: {ready: false, " + conditions("RBACPermissionsGranted=False/Failed/no list") + "}}", "Failed Failed: no list"},
		// Contour, Envoy Gateway, Cilium and Sealed Secrets.
		{"", "status: {currentStatus: valid, " + conditions("Valid=True/Valid") + "}", "Ready"},
		{"", "status: {currentStatus: orphaned, " + conditions("Valid=False/Orphaned") + "}", "Failed Orphaned"},
		{"", "status: {currentStatus: NotReconciled, description: Waiting for controller}", "Progressing"},
		{"", "status: {ancestors: [{" + conditions("Accepted=False/Invalid/no secret") + "}]}", "Failed Invalid"},
		{"", says("Accepted=True", "Programmed=False/AddressNotAssigned"), "Progressing"},
		{"", says("Synced=False//no key could decrypt secret"), "Failed"},
		// Grafana.
		{"", "status: {stage: complete, stageStatus: success}", "Ready"},
		{"", "status: {stage: deployment, stageStatus: in progress}", "Progressing"},
		{"", says("DashboardSynchronized=False/ApplyFailed"), "Failed"},
		// OpenTelemetry.
		{collector, "spec: {mode: deployment}, status: {scale: {replicas: 2, statusReplicas: 2/2}}", "Ready"},
		{collector, "spec: {mode: deployment}, status: {scale: {replicas: 2, statusReplicas: 0/2}}", "Progressing"},
		{collector, "spec: {mode: deployment}, status: {version: 0.100.0}", "Progressing"},
		{collector, "spec: {mode: sidecar}, status: {version: 0.100.0}", "Ready"},
		// Spark, Flink, Kubeflow and Tekton.
		{"", "status: {applicationState: {state: COMPLETED}, executorState: {pi-exec-1: FAILED}}", "Ready"},
		{"", "status: {applicationState: {state: PENDING_RERUN}}", "Progressing"},
		{"ScheduledSparkApplication.sparkoperator.k8s.io", "spec: {}, status: {scheduleState: Scheduled}", "Ready"},
		{"ScheduledSparkApplication.sparkoperator.k8s.io", "status: {scheduleState: FailedValidation, reason: bad cron}", "Failed FailedValidation: bad cron"},
		{"", "status: {jobManagerDeploymentStatus: MISSING, reconciliationStatus: {state: DEPLOYED}}", "Progressing MISSING"},
		{"PyTorchJob.kubeflow.org", says("Created=True", "Running=True/JobRunning"), "Progressing JobRunning"},
		{"PyTorchJob.kubeflow.org", says("Created=True", "Running=False/JobRunning", "Succeeded=True"), "Ready"},
		{"TaskRun.tekton.dev", "status: {" + conditions("Succeeded=True") + ", retriesStatus: [{" + conditions("Succeeded=False/Failed") + "}]}", "Ready"},
		// Longhorn.
		{volume, "status: {state: attached, robustness: healthy, " + conditions("Scheduled=True", "Restore=False") + "}", "Ready"},
		{volume, "status: {state: detached, robustness: unknown}", "Ready"},
		{volume, "status: {state: attaching, robustness: unknown}", "Progressing"},
		{volume, "status: {state: detached, robustness: faulted}", "Failed faulted"},
		// Zalando's Postgres, Redis and MongoDB.
		{"", "status: {PostgresClusterStatus: Running}", "Ready"},
		{"", "status: {PostgresClusterStatus: SyncFailed}", "Failed"},
		{"", "status: {state: Initializing, reason: RedisCluster is initializing leaders}", "Progressing"},
		{"", "status: {phase: Pending, message: ReplicaSet is not yet ready}", "Progressing"},
		// Karmada.
		{"", "status: {aggregatedStatus: [{health: Healthy}], " + conditions("Scheduled=True", "FullyApplied=True") + "}", "Ready"},
		{"", "status: {aggregatedStatus: [{health: Unhealthy}], " + conditions("Scheduled=True", "FullyApplied=True") + "}", "Failed Unhealthy"},
		{"", says("Scheduled=False/NoClusterFit/0 of 3 clusters", "FullyApplied=True"), "Progressing NoClusterFit"},
		// Gardener.
		{shoot, garden("Succeeded"), "Ready"},
		{shoot, garden("Processing"), "Progressing"},
		{shoot, garden("Failed"), "Failed Failed: quota"},
		// RabbitMQ, KEDA, Prometheus and the Vertical Pod Autoscaler.
		{"", says("AllReplicasReady=True", "ClusterAvailable=True", "NoWarnings=False/MemoryRequestNotEqualToLimit", "ReconcileSuccess=True"), "Ready"},
		{"", says("Ready=True", "Active=False/ScalerNotActive", "Fallback=False/NoFallbackFound", "Paused=Unknown"), "Ready"},
		{"", says("Available=Degraded/SomePodsNotReady", "Reconciled=True"), "Progressing"},
		{"", says("RecommendationProvided=True"), "Ready"},
	})
}

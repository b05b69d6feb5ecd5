// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"testing"
)

func TestShippedRules(t *testing.T) {
	j := NewRulebook()
	for kind, r := range j.shipped {
		if _, err := r.programs(); err != nil {
			t.Errorf("%s: %v", kind, err)
		}
	}
	const application, subscription = "Application.argoproj.io", "Subscription.operators.coreos.com"
	check(t, j, []example{
		{application, "spec: {}", "Unknown NoStatus"},
		{"Workflow.argoproj.io", "spec: {}, status: {}", "Unknown NoStatus"},
		{"Backup.velero.io", "spec: {}", "Unknown NoStatus"},
		{"PolicyException.policies.kyverno.io", "spec: {}", "Ready"},
		{application, "status: {health: {status: Healthy}, sync: {status: Synced}, operationState: {phase: Failed}}", "Ready"},
		{application, "status: {health: {status: Healthy}, sync: {status: OutOfSync}}", "Progressing OutOfSync"},
		{application, "status: {health: {status: Missing}, sync: {status: OutOfSync}, operationState: {phase: Failed, message: denied}}", "Failed Failed: denied"},
		{application, "status: {health: {status: Suspended}, sync: {status: Synced}}", "Suspended"},
		{"Experiment.argoproj.io", "status: {phase: Running}", "Progressing"},
		{"CronWorkflow.argoproj.io", "spec: {}, status: {succeeded: 4}", "Ready"},
		{"CronWorkflow.argoproj.io", "spec: {suspend: true}, status: {succeeded: 4}", "Suspended"},
		{"Upstream.gloo.solo.io", "status: {state: 2, reason: no host}", "Failed Rule: no host"},
		{"Gateway.gateway.solo.io", "status: {statuses: {a: {state: 1}, b: {}}}", "Progressing"},
		{"Gateway.gateway.solo.io", "status: {statuses: {a: {state: 1}, b: {state: Accepted}}}", "Ready"},
		{subscription, "status: {state: AtLatestKnown}", "Ready"},
		{subscription, says("ResolutionFailed=True/ConstraintsNotSatisfiable"), "Failed ConstraintsNotSatisfiable"},
		{application, "status: {health: {status: Healthy}, sync: {status: Synced}, conditions: null, operationState: null}", "Ready"},
		{application, "status: {health: {status: Healthy}, sync: {status: Synced}, operationState: {phase: Running, message: a hook}}", "Progressing Running: a hook"},
		{"Volume.longhorn.io", "status: {state: detached, conditions: {scheduled: {status: 'False', reason: ReplicaSchedulingFailure}}}", "Failed ReplicaSchedulingFailure"},
		{"OpenTelemetryCollector.opentelemetry.io", "spec: {replicas: 0}, status: {scale: {statusReplicas: 0/0}}", "Ready"},
		{"MachineConfigPool.machineconfiguration.openshift.io", says("Updated=False", "Updating=True"), "Progressing"},
		{"MachineConfigPool.machineconfiguration.openshift.io", says("Updated=True", "NodeDegraded=True//drift"), "Failed NodeDegraded=True: drift"},
		{"CredentialsRequest.cloudcredential.openshift.io", "status: {provisioned: false}", "Progressing"},
		{"CredentialsRequest.cloudcredential.openshift.io", says("InsufficientCloudCreds=True"), "Failed"},
		{"HelmRepository.source.toolkit.fluxcd.io", third + "spec: {type: oci}, status: {observedGeneration: -1}", "Ready"},
		{"HelmRepository.source.toolkit.fluxcd.io", third + "status: {observedGeneration: -1}", "Progressing"},
		{"DeploymentConfig.apps.openshift.io", "spec: {}, " + says("Available=False", "Progressing=True/NewReplicationControllerAvailable"), "Ready"},
	})
}

func TestPassiveKinds(t *testing.T) {
	const service, policy = "VirtualService.networking.istio.io", "CiliumNetworkPolicy.cilium.io"
	check(t, NewRulebook(), []example{
		{service, "spec: {}", "Ready"},
		{service, "status: {validationMessages: [{level: WARNING}]}", "Ready"},
		{service, "status: {validationMessages: [{level: ERROR}]}", "Failed"},
		{"WorkloadEntry.networking.istio.io", says("Healthy=False"), "Progressing"},
		{policy, "status: {nodes: {a: {ok: true}}}", "Ready"},
		{policy, "status: {nodes: {a: {error: bad port}}}", "Failed Error: bad port"},
		{"CiliumNode.cilium.io", "status: {ipam: {operator-status: {error: no free CIDR}}}", "Failed Error: no free CIDR"},
		{"CiliumNode.cilium.io", "status: {ipam: {operator-status: {error: ''}}, errors: 0, lastError: timeout}", "Ready"},
		{"IngressRoute.traefik.io", "status: {errors: [no such service]}", "Failed Error: no such service"},
		{"CiliumBGPPeerConfig.cilium.io", says("cilium.io/MissingAuthSecret=True"), "Failed"},
		{"CiliumBGPPeerConfig.cilium.io", says("cilium.io/MissingAuthSecret=False", "NoErrors=True"), "Ready"},
		{"OperatorGroup.operators.coreos.com", says("OperatorGroupServiceAccount=True/ServiceAccountNotFound"), "Failed ServiceAccountNotFound"},
		{policy, says("Valid=False//bad port"), "Failed Valid=False: bad port"},
		{"IngressRoute.traefik.io", "status: {phase: Molted}", "Unknown"},
		{"ServiceMonitor.monitoring.coreos.com", "status: {bindings: [{name: main, " + conditions("Accepted=False/InvalidConfiguration") + "}]}", "Failed InvalidConfiguration: bindings[main]"},
		{"Prometheus.monitoring.coreos.com", "spec: {}", "Unknown NoStatus"},
		{"ImageStream.image.openshift.io", "status: {tags: [{tag: v2, " + conditions("ImportSuccess=False/NotFound") + "}]}", "Failed NotFound: tags[v2]"},
		{"OperatorHub.config.openshift.io", "status: {sources: [{name: a, status: Error, message: denied}]}", "Failed Error: sources[a]: denied"},
		{"MachineHealthCheck.machine.openshift.io", "status: {currentHealthy: 1, expectedMachines: 3}", "Progressing LessHealthy: 1 of 3 machines are healthy"},
		{"CatalogSource.operators.coreos.com", "status: {connectionState: {lastObservedState: TRANSIENT_FAILURE}}", "Failed TRANSIENT_FAILURE"},
	})
}

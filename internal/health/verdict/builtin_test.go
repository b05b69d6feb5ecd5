// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes/scheme"
)

func TestBuiltInTypes(t *testing.T) {
	container := func(status string) string {
		return "status: {phase: Running, " + conditions("Ready=False/ContainersNotReady") + ", containerStatuses: [{name: ok, ready: true}, {name: app, " + status + "}]}"
	}
	const crashing = "state: {waiting: {reason: CrashLoopBackOff, message: back-off 5m pod=web-1}}, "
	const killed = "{name: proxy, state: {terminated: {exitCode: 137, reason: Error}}}"
	const exited = "{name: app, state: {terminated: {exitCode: 2, reason: Error}}}"
	const rolledOut = "spec: {replicas: 1}, status: {observedGeneration: 3, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1, "
	check(t, &Rulebook{}, []example{
		{"Pod", "status: {phase: Running, " + conditions("Ready=True") + "}", "Ready"},
		{"Pod", "status: {phase: Succeeded, " + conditions("Ready=False/PodCompleted") + "}", "Ready"},
		{"Pod", "status: {phase: Pending}", "Progressing Pending"},
		{"Pod", "status: {phase: Pending, " + conditions("PodScheduled=False/Unschedulable/3 Insufficient memory") + "}", "Failed Unschedulable: 3 Insufficient memory"},
		{"Pod", "status: {phase: Pending, " + conditions("PodScheduled=False/SchedulingGated") + "}", "Progressing SchedulingGated"},
		{"Pod", "status: {phase: Failed, reason: Evicted, message: low on memory, containerStatuses: [{state: {terminated: {exitCode: 137}}}]}", "Failed Evicted: low on memory"},
		{"Pod", "status: {phase: Failed, containerStatuses: [{name: app, state: {terminated: {exitCode: 2, reason: Error}}}]}", "Failed Error: container app: exit code 2"},
		{"Pod", "status: {phase: Pending, initContainerStatuses: [{name: init, state: {waiting: {reason: ErrImagePull}}}]}", "Failed ErrImagePull: init container init"},
		{"Pod", container("state: {waiting: {reason: ContainerCreating}}"), "Progressing ContainerCreating: container app"},
		{"Pod", container("state: {waiting: {reason: ImagePullBackOff, message: no such tag}}"), "Failed ImagePullBackOff: container app: no such tag"},
		{"Pod", container(crashing + "lastState: {terminated: {exitCode: 137, reason: OOMKilled}}"), "Failed OOMKilled: container app: CrashLoopBackOff after exit code 137"},
		{"Pod", container(crashing + "lastState: {terminated: {exitCode: 1, reason: Error, message: no config}}"), "Failed CrashLoopBackOff: container app: exit code 1: no config"},
		{"Pod", container("state: {running: {}}, lastState: {terminated: {exitCode: 137, reason: OOMKilled}}"), "Progressing OOMKilled: container app: restarted after"},
		// Sidecars are killed when the pod ends, and are not the cause.
		{"Pod", "status: {phase: Succeeded, initContainerStatuses: [" + killed + "]}", "Ready"},
		{"Pod", "status: {phase: Failed, initContainerStatuses: [" + killed + "], containerStatuses: [" + exited + "]}", "Failed Error: container app: exit code 2"},
		{"Pod", "status: {phase: Failed, initContainerStatuses: [" + killed + ", " + exited + "]}", "Failed Error: init container app: exit code 2"},

		{"Deployment.apps", "spec: {replicas: 0, progressDeadlineSeconds: 600}, " + says("Available=True", "Progressing=True/NewReplicaSetAvailable"), "Ready"},
		{"ReplicaSet.apps", third + "spec: {replicas: 0}, status: {replicas: 0, observedGeneration: 3}", "Ready"},
		{"StatefulSet.apps", third + "spec: {replicas: 0}, status: {replicas: 0, observedGeneration: 3, currentRevision: a, updateRevision: a}", "Ready"},
		{"DaemonSet.apps", third + "status: {observedGeneration: 3, desiredNumberScheduled: 0, currentNumberScheduled: 0, numberReady: 0}", "Ready"},
		{"Deployment.apps", third + rolledOut + conditions("Available=True") + "}", "Ready"},
		{"Deployment.apps", "metadata: {generation: 4}, " + rolledOut + conditions("Available=True") + "}", "Progressing GenerationBehind"},
		{"Deployment.apps", rolledOut + conditions("Available=True", "ReplicaFailure=True/FailedCreate/exceeded quota") + "}", "Failed FailedCreate: exceeded quota"},
		{"Deployment.apps", rolledOut + conditions("Progressing=False/ProgressDeadlineExceeded") + "}", "Failed ProgressDeadlineExceeded"},
		{"Deployment.apps", "spec: {replicas: 2}, status: {}", "Progressing LessReplicas: Replicas: 0/2"},
		{"Deployment.apps", "spec: {paused: true}", "Suspended"},
		{"StatefulSet.apps", "spec: {replicas: 2, updateStrategy: {type: OnDelete}}, status: {replicas: 2, readyReplicas: 1}", "Progressing LessReady"},
		{"ReplicationController", "spec: {replicas: 2}, status: {replicas: 2}", "Progressing LessAvailable"},
		{"Job.batch", "status: {active: 1, failed: 2, startTime: '2026-01-01T00:00:00Z'}", "Progressing NotComplete: 1 active, 0 succeeded, 2 failed"},
		{"Job.batch", says("Suspended=False", "Complete=True"), "Ready"},
		{"Job.batch", says("Failed=True/BackoffLimitExceeded"), "Failed BackoffLimitExceeded"},
		{"Job.batch", "spec: {suspend: true}", "Suspended"},
		{"CronJob.batch", "status: {}", "Ready"},
		{"CronJob.batch", "status: {lastScheduleTime: '2026-01-02T00:00:00Z'}", "Unknown NoSuccess"},
		{"CronJob.batch", "status: {lastScheduleTime: '2026-01-02T00:00:00Z', lastSuccessfulTime: '2026-01-02T00:00:09Z'}", "Ready"},
		{"CronJob.batch", "status: {lastScheduleTime: '2026-01-02T00:00:00Z', active: [{name: a}]}", "Ready"},
		{"CronJob.batch", "status: {lastScheduleTime: '2026-01-02T00:00:00Z', lastSuccessfulTime: '2026-01-01T00:00:09Z'}", "Failed LastRunFailed"},

		{"Service", "spec: {type: ClusterIP}, status: {loadBalancer: {}}", "Ready"},
		{"Service", "spec: {type: LoadBalancer}, status: {loadBalancer: {}}", "Progressing NoAddress"},
		{"Service", "spec: {type: LoadBalancer}, status: {loadBalancer: {ingress: [{hostname: a}]}}", "Ready"},
		{"Ingress.networking.k8s.io", "status: {loadBalancer: {}}", "Progressing NoAddress"},
		{"PersistentVolumeClaim", "spec: {storageClassName: local}, status: {phase: Pending}", "Progressing Pending: it waits for its first consumer"},
		{"PersistentVolumeClaim", "status: {phase: Bound}", "Ready"},
		{"PersistentVolumeClaim", "status: {phase: Lost}", "Failed"},
		{"HorizontalPodAutoscaler.autoscaling", says("AbleToScale=False/FailedGetScale"), "Failed FailedGetScale"},
		{"HorizontalPodAutoscaler.autoscaling", says("AbleToScale=True", "ScalingActive=False/FailedGetResourceMetric"), "Failed FailedGetResourceMetric"},
		{"HorizontalPodAutoscaler.autoscaling", says("AbleToScale=True", "ScalingActive=False/ScalingDisabled", "ScalingLimited=False"), "Ready"},
		{"HorizontalPodAutoscaler.autoscaling", "status: {desiredReplicas: 0}", "Progressing"},
		{"PodDisruptionBudget.policy", "status: {currentHealthy: 1, desiredHealthy: 1, " + conditions("DisruptionAllowed=False/InsufficientPods") + "}", "Ready"},
		{"PodDisruptionBudget.policy", "status: {currentHealthy: 0, desiredHealthy: 1, expectedPods: 1}", "Progressing"},
		{"PodDisruptionBudget.policy", "status: {currentHealthy: 0, desiredHealthy: 1, expectedPods: 0}", "Ready"},
		{"PersistentVolume", "status: {phase: Available}", "Ready"},
		{"PersistentVolume", "status: {phase: Released}", "Ready"},
		{"PersistentVolume", "status: {phase: Failed, message: in use}", "Failed Failed: in use"},
		{"PersistentVolumeClaim", "status: {phase: Bound, " + conditions("Resizing=True") + "}", "Progressing"},
		{"Node", "spec: {unschedulable: true}, " + says("Ready=True"), "Suspended Cordoned"},
		{"Node", says("MemoryPressure=False", "NetworkUnavailable=False", "Ready=True"), "Ready"},
		{"Node", says("Ready=Unknown/NodeStatusUnknown"), "Failed NodeStatusUnknown"},
		{"Node", says("DiskPressure=True/KubeletHasDiskPressure", "Ready=True"), "Failed KubeletHasDiskPressure"},
		{"APIService.apiregistration.k8s.io", says("Available=False/MissingEndpoints"), "Failed MissingEndpoints"},
		{"CustomResourceDefinition.apiextensions.k8s.io", says("NamesAccepted=True", "Established=True"), "Ready"},
		{"CustomResourceDefinition.apiextensions.k8s.io", says("NamesAccepted=True"), "Progressing"},
		{"CustomResourceDefinition.apiextensions.k8s.io", says("NamesAccepted=False/PluralConflict", "Established=True"), "Failed PluralConflict"},
		{"CertificateSigningRequest.certificates.k8s.io", says("Approved=True"), "Progressing NotIssued"},
		{"VolumeAttachment.storage.k8s.io", "status: {attached: false, attachError: {message: busy}}", "Failed AttachError: busy"},
		{"Namespace", "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}, spec: {finalizers: [kubernetes]}, " + says("A=False//fine", "B=True//pods remain"), "Terminating Finalizers: kubernetes: B: pods remain"},
	})
}
func TestControllers(t *testing.T) {
	const hpa, claim = "HorizontalPodAutoscaler.autoscaling", "PersistentVolumeClaim"
	const threeOfThree = "replicas: 3, readyReplicas: 3, currentRevision: a, updateRevision: b, "
	running := func(spec, status string) string {
		return "spec: {containers: [{name: app, " + spec + "}]}, status: {phase: Running, containerStatuses: [{name: app, " + status + "}]}"
	}
	check(t, &Rulebook{}, []example{
		{"Pod", running("readinessProbe: {httpGet: {path: '/ok?key=a', port: http}}", "state: {running: {}}"), "Progressing ContainersNotReady: container app: its readiness probe has not passed (GET /ok on port http)"},
		{"Pod", running("startupProbe: {tcpSocket: {port: 80}}, readinessProbe: {}", "started: false, state: {running: {}}"), "Progressing ContainersNotReady: container app: its startup probe has not passed (TCP port 80)"},
		{"Pod", running("resources: {limits: {memory: 1Gi}}", "state: {terminated: {exitCode: 137, reason: OOMKilled}}"), "Failed OOMKilled: container app: exit code 137, with a memory limit of 1Gi"},
		{"Pod", running("", "image: 'app:2', state: {waiting: {reason: ErrImagePull, message: denied}}"), "Failed ErrImagePull: container app: image app:2: denied"},
		{"Pod", "status: {phase: Pending, initContainerStatuses: [{name: db, state: {running: {}}}, {name: next, state: {waiting: {reason: PodInitializing}}}]}", "Progressing ContainersNotInitialized: init container db"},
		{"Pod", "status: {phase: Failed, " + conditions("DisruptionTarget=True/PreemptionByScheduler/for a higher priority") + "}", "Failed PreemptionByScheduler: for a higher"},
		{"Pod", third + "status: {observedGeneration: 2, " + conditions("Ready=True") + "}", "Progressing GenerationBehind"},
		{"Pod", third + "status: {observedGeneration: 2, phase: Succeeded}", "Ready"},
		{"Pod", third + says("Ready=True"), "Ready"},
		{"Pod", says("Ready=True", "PodResizePending=True/Deferred"), "Progressing Deferred"},
		{"Pod", says("Ready=True", "PodResizeInProgress=True/Error"), "Failed Error"},
		{"Pod", "status: {resize: Infeasible, " + conditions("Ready=True") + "}", "Failed Infeasible"},

		{"Deployment.apps", "spec: {replicas: 1}, status: {replicas: 2, updatedReplicas: 1, availableReplicas: 1, unavailableReplicas: 1}", "Progressing LessAvailable: the rollout waits for new pods"},
		{"Deployment.apps", "spec: {replicas: 1}, status: {replicas: 2, updatedReplicas: 2, availableReplicas: 2}", "Progressing ExtraPods"},
		{"Deployment.apps", third + "status: {observedGeneration: 2, " + conditions("Progressing=False/ReplicaSetCreateError") + "}", "Failed ReplicaSetCreateError"},
		{"Deployment.apps", third + "status: {observedGeneration: 2, " + conditions("Progressing=False/ProgressDeadlineExceeded") + "}", "Progressing GenerationBehind"},
		{"StatefulSet.apps", "spec: {replicas: 3}, status: {" + threeOfThree + "updatedReplicas: 1}", "Progressing LessUpdated"},
		{"StatefulSet.apps", "spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}}, status: {" + threeOfThree + "updatedReplicas: 1}", "Ready"},
		{"StatefulSet.apps", "spec: {replicas: 3, updateStrategy: {type: OnDelete}}, status: {" + threeOfThree + "}", "Ready"},
		{"StatefulSet.apps", "spec: {replicas: 3, minReadySeconds: 9}, status: {" + threeOfThree + "updatedReplicas: 3}", "Progressing LessAvailable"},
		{"DaemonSet.apps", third + "status: {desiredNumberScheduled: 0}", "Progressing GenerationBehind"},
		{"DaemonSet.apps", "spec: {updateStrategy: {type: OnDelete}}, status: {observedGeneration: 1, desiredNumberScheduled: 2, currentNumberScheduled: 2}", "Progressing LessAvailable"},
		{hpa, third + "status: {observedGeneration: 2, " + conditions("AbleToScale=True") + "}", "Progressing GenerationBehind"},
		{hpa, third + says("AbleToScale=True@2"), "Progressing GenerationBehind"},
		{hpa, `metadata: {annotations: {autoscaling.alpha.kubernetes.io/conditions: '[{"type":"AbleToScale","status":"True"}]'}}`, "Ready"},

		{claim, "spec: {resources: {requests: {storage: 2Gi}}}, status: {phase: Bound, capacity: {storage: 1Gi}}", "Progressing Resizing: it asks for 2Gi, and has 1Gi"},
		{claim, "spec: {resources: {requests: {storage: 1Gi}}}, status: {phase: Bound, capacity: {storage: 1024Mi}, " + conditions("Unused=True") + "}", "Ready"},
		{claim, "status: {phase: Bound, allocatedResourceStatuses: {storage: ControllerResizeInfeasible}}", "Failed ControllerResizeInfeasible"},
		{claim, "status: {phase: Bound, " + conditions("NodeResizeError=True//no room") + "}", "Failed NodeResizeError=True: no room"},
		{claim, "status: {phase: Bound, modifyVolumeStatus: {status: Infeasible}}", "Failed Infeasible"},
		{claim, "status: {phase: Bound, healthStatus: {healthConditions: [{status: DataLoss, reason: BadBlocks}]}}", "Failed DataLoss: BadBlocks"},
		{"CSINode.storage.k8s.io", "status: {storageHealth: [{name: nfs, healthConditions: [{status: StorageUnreachable}]}]}", "Failed StorageUnreachable: nfs"},
		{"Ingress.networking.k8s.io", "status: {loadBalancer: {ingress: [{ports: [{port: 443, error: NoCertificate}]}]}}", "Failed PortError: port 443: NoCertificate"},
		{"FlowSchema.flowcontrol.apiserver.k8s.io", says("Dangling=True/NotFound"), "Failed NotFound"},
		{"PodGroup.scheduling.k8s.io", says("PodGroupInitiallyScheduled=False/Unschedulable"), "Failed Unschedulable"},
		{"PodCertificateRequest.certificates.k8s.io", says("Denied=True/UnsupportedKeyType"), "Failed UnsupportedKeyType"},
		{"StorageVersionMigration.storagemigration.k8s.io", says("Running=True"), "Progressing"},
	})
}

// TestEveryBuiltInType fails when the client libraries gain a type with a status, until it has a healthy example here.
func TestEveryBuiltInType(t *testing.T) {
	const scaledToZero = "spec: {replicas: 0}, status: {observedGeneration: 1, conditions: [{type: Available, status: 'True'}]}"
	healthy := map[string]string{
		"APIService.apiregistration.k8s.io":                       says("Available=True"),
		"CSINode.storage.k8s.io":                                  "status: {}",
		"CertificateSigningRequest.certificates.k8s.io":           "status: {certificate: a}",
		"CompositePodGroup.scheduling.k8s.io":                     says("CompositePodGroupInitiallyScheduled=True"),
		"CronJob.batch":                                           "status: {active: null}",
		"CustomResourceDefinition.apiextensions.k8s.io":           says("NamesAccepted=True", "Established=True"),
		"DaemonSet.apps":                                          scaledToZero,
		"Deployment.apps":                                         scaledToZero,
		"DeviceTaintRule.resource.k8s.io":                         says("EvictionInProgress=False/Completed"),
		"Eviction.lifecycle.k8s.io":                               says("Failed=False/Succeeded", "TargetEvicted=True/PodDeleted"),
		"EvictionRequest.lifecycle.k8s.io":                        says("TargetEvicted=True/PodTerminal"),
		"FlowSchema.flowcontrol.apiserver.k8s.io":                 says("Dangling=False/Found"),
		"HorizontalPodAutoscaler.autoscaling":                     says("AbleToScale=True", "ScalingActive=True", "ScalingLimited=True/TooFewReplicas"),
		"Ingress.networking.k8s.io":                               "status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}",
		"Job.batch":                                               says("SuccessCriteriaMet=True", "Complete=True"),
		"Namespace":                                               "status: {phase: Active}",
		"Node":                                                    says("Ready=True"),
		"PersistentVolume":                                        "status: {phase: Bound}",
		"PersistentVolumeClaim":                                   "status: {phase: Bound}",
		"Pod":                                                     says("Ready=True"),
		"PodCertificateRequest.certificates.k8s.io":               says("Issued=True"),
		"PodDisruptionBudget.policy":                              "status: {expectedPods: 0}",
		"PodGroup.scheduling.k8s.io":                              says("PodGroupInitiallyScheduled=True"),
		"PriorityLevelConfiguration.flowcontrol.apiserver.k8s.io": "status: {}",
		"ReplicaSet.apps":                                         scaledToZero,
		"ReplicationController":                                   scaledToZero,
		"ResourceClaim.resource.k8s.io":                           "status: {allocation: {devices: {}}, reservedFor: [{name: a}]}",
		"ResourcePoolStatusRequest.resource.k8s.io":               says("Complete=True"),
		"ResourceQuota":                                           "status: {hard: {pods: '1'}, used: {pods: '1'}}",
		"Service":                                                 "status: {loadBalancer: {}}",
		"ServiceCIDR.networking.k8s.io":                           says("Ready=True"),
		"StatefulSet.apps":                                        scaledToZero,
		"StorageVersion.internal.apiserver.k8s.io":                says("AllEncodingVersionsEqual=True/CommonEncodingVersionSet"),
		"StorageVersionMigration.storagemigration.k8s.io":         says("Running=False", "Succeeded=True"),
		"ValidatingAdmissionPolicy.admissionregistration.k8s.io":  "status: {observedGeneration: 1, typeChecking: {}}",
		"VolumeAttachment.storage.k8s.io":                         "status: {attached: true}",
	}
	for kind, object := range healthy {
		check(t, &Rulebook{}, []example{{kind, object, "Ready"}})
	}
	// The objects of these groups are never stored, or no longer served.
	unlisted := sets.New("authentication.k8s.io", "authorization.k8s.io", "extensions")
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		status, has := goType.FieldByName("Status")
		if !has || status.Type.Kind() == reflect.String || kind.Kind == "Scale" || unlisted.Has(kind.Group) {
			continue
		}
		if healthy[kind.GroupKind().String()] == "" {
			t.Errorf("%s has no example", kind)
		}
	}
}

- name: its pod is between two crashes
  subject: &deployment
    kind: Deployment
    status: {replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1, conditions: [{type: Available, status: "True", lastTransitionTime: T+3590}]}
  objects:
    - &set {kind: ReplicaSet, metadata: {name: set, ownerReferences: [{kind: Deployment, uid: web, controller: true}]}}
    - &crashing
      kind: Pod
      metadata: &pod {name: a, ownerReferences: [{kind: ReplicaSet, uid: set, controller: true}]}
      status:
        conditions: &ready [{type: Ready, status: "True"}]
        containerStatuses:
          - {name: app, ready: true, restartCount: 3, state: &young {running: {startedAt: T+3598}}, lastState: {terminated: {exitCode: 9}}}
  want: 'Failed UnstablePod: pod a: CrashLoop: container app: restarted after exit code 9'
- name: its pod has only just started
  subject: *deployment
  objects: [*set, {kind: Pod, metadata: *pod, status: {conditions: *ready, containerStatuses: [{name: app, ready: true, state: *young}]}}]
  want: 'Ready (unproven)'
- name: a pod that has ended is not one that it counts
  subject: *deployment
  objects: [*set, {kind: Pod, metadata: *pod, status: {phase: Failed, containerStatuses: [{name: app, state: {terminated: {exitCode: 1}}}]}}]
- name: pods may not be read
  subject: *deployment
  objects: [*set, *crashing]
  denied: [pods]

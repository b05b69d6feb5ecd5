- name: a Rollout that once aborted
  subject: &run
    kind: AnalysisRun
    metadata: {name: run, ownerReferences: [{kind: Rollout, uid: shop, controller: true}]}
    status: {phase: Failed}
  objects: [&rollout {kind: Rollout, metadata: {name: shop}, status: {phase: Healthy}}]
  want: &history 'Ready Superseded: it failed, but the Rollout shop has succeeded since'
- name: the pod that measured for it
  subject: {kind: Pod, metadata: {ownerReferences: [{kind: Job, uid: job, controller: true}]}, status: {phase: Failed}}
  objects:
    - {kind: Job, metadata: {name: job, ownerReferences: [{kind: AnalysisRun, uid: run, controller: true}]}}
    - {<<: *run, metadata: {name: run, ownerReferences: [{kind: Experiment, uid: trial, controller: true}]}}
    - {kind: Experiment, metadata: {name: trial, ownerReferences: [{kind: Rollout, uid: shop, controller: true}]}, status: {phase: Failed}}
    - *rollout
  want: *history
- name: such a pod that has not ended is not history, in the server or here
  subject:
    kind: Pod
    metadata: {ownerReferences: [{kind: Job, uid: job, controller: true}]}
    status: {phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: CreateContainerError}}}]}
  objects: [{kind: Job, metadata: {name: job, ownerReferences: [{kind: AnalysisRun, uid: run, controller: true}]}}, *run, *rollout]
- name: the Rollout is trying again
  subject: *run
  objects: [{<<: *rollout, status: {phase: Progressing}}]
  want: 'Failed Failed (repairable)'
- name: the Rollout is aborted
  subject: *run
  objects: [{<<: *rollout, status: {phase: Degraded}}]
- name: the Rollout may not be read
  subject: *run
  objects: [*rollout]
  denied: [rollouts]
- name: an order for a Certificate that has been issued since
  subject: {kind: Order, metadata: {ownerReferences: [{kind: CertificateRequest, uid: request, controller: true}]}, status: {state: invalid}}
  objects:
    - kind: CertificateRequest
      metadata: {name: request, ownerReferences: [{kind: Certificate, uid: tls, controller: true}]}
      status: {conditions: [{type: Ready, status: "False", reason: Failed}]}
    - {kind: Certificate, metadata: {name: tls}, status: {conditions: [{type: Ready, status: "True"}]}}
  want: 'Ready Superseded: it failed, but the Certificate tls has succeeded since'

- name: no node has the labels
  subject:
    kind: Pod
    spec:
      nodeSelector: {disk: ssd}
      affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a, b]}]}]}}}
    status:
      phase: Pending
      conditions:
        - &unschedulable
          type: PodScheduled
          status: "False"
          reason: Unschedulable
          message: "0/1 nodes are available: 1 node(s) didn't match Pod's node affinity/selector. no new claims to deallocate, preemption: 0/1 nodes are available."
  want: "Failed Unschedulable: 0/1 nodes are available: 1 node(s) didn't match Pod's node affinity/selector; it asks for disk=ssd and zone In a,b"
- name: taints that the scheduler does not name
  subject:
    kind: Pod
    spec: {tolerations: [{key: spot, operator: Exists}]}
    status: {phase: Pending, conditions: [{<<: *unschedulable, message: 1 node(s) had untolerated taint(s).}]}
  objects: [{kind: Node, spec: {taints: [{key: spot, effect: NoSchedule}, {key: gpu, value: big, effect: NoSchedule}, {key: old, effect: PreferNoSchedule}]}}]
  want: 'Failed Unschedulable: 1 node(s) had untolerated taint(s); it does not tolerate gpu=big:NoSchedule'
- name: its claim cannot be bound
  subject:
    kind: Pod
    spec: &volume {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}
    status: {phase: Pending, conditions: [{<<: *unschedulable, message: pod has unbound immediate PersistentVolumeClaims.}]}
  objects: [&claim {kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: fast}}]
  want: 'Failed Unschedulable: claim data is not bound: storageclass "fast" not found (repairable)'
- name: the scheduler waits for the provisioner
  subject: {kind: Pod, spec: *volume, status: {phase: Pending}}
  objects: [*claim, {kind: StorageClass, metadata: {name: fast}}]
  events: [{about: PersistentVolumeClaim/data, reason: ProvisioningFailed, last: T+0, message: out of disks}]
  want: 'Progressing Pending: claim data is not bound: out of disks'
- name: a gate
  subject: {kind: Pod, spec: {schedulingGates: [{name: example.com/queue}]}, status: {phase: Pending}}
  want: 'Progressing SchedulingGated: it is held by example.com/queue'
- name: a scheduler that does not run
  subject: {kind: Pod, spec: {schedulerName: batch}, status: {phase: Pending}}
  want: 'Progressing Pending: the scheduler "batch" has not placed it'
- name: it is new
  subject: {kind: Pod, spec: {schedulerName: default-scheduler}, status: {phase: Pending}}
- name: its resource claim cannot be made
  subject: {kind: Pod, status: {phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: ResourceClaim not created yet}]}}
  events: [{reason: FailedResourceClaimCreation, last: T+0, message: no template}]
  want: 'Failed Unschedulable: ResourceClaim not created yet; FailedResourceClaimCreation: no template'

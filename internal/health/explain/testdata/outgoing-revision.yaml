- name: a Deployment has a newer revision
  subject: &pod
    kind: Pod
    metadata: {ownerReferences: [{kind: ReplicaSet, uid: set, controller: true}]}
    status: &crashed {containerStatuses: [{name: app, state: {terminated: {exitCode: 3}}}]}
  objects:
    - &set {kind: ReplicaSet, metadata: {name: set, annotations: &first {deployment.kubernetes.io/revision: "1"}, ownerReferences: [{kind: Deployment, uid: d, controller: true}]}}
    - &newer {kind: Deployment, metadata: {name: d, annotations: {deployment.kubernetes.io/revision: "2"}}}
  want: &repairable 'Failed Error: container app: exit code 3 (repairable)'
- name: its controller has yet to see the release
  subject: *pod
  objects: [*set, {kind: Deployment, metadata: {name: d, generation: 2, annotations: *first}, status: {observedGeneration: 1}}]
  want: *repairable
- name: it is of the newest revision
  subject: *pod
  objects: [*set, {kind: Deployment, metadata: {name: d, annotations: *first}}]
- name: the Deployment is paused
  subject: *pod
  objects: [*set, {<<: *newer, spec: {paused: true}}]
- name: an old ReplicaSet whose pods are refused
  subject: {<<: *set, status: {conditions: [{type: ReplicaFailure, status: "True", reason: FailedCreate}]}}
  objects: [*newer]
  want: 'Failed FailedCreate (repairable)'
- name: a StatefulSet has a newer revision
  subject: &member {kind: Pod, metadata: {name: db-0, labels: {controller-revision-hash: a}, ownerReferences: [{kind: StatefulSet, uid: db}]}, status: *crashed}
  objects: [&db {kind: StatefulSet, metadata: {name: db}, status: {updateRevision: b}}]
  want: *repairable
- name: it is below the partition
  subject: *member
  objects: [{<<: *db, spec: {updateStrategy: {rollingUpdate: {partition: 1}}}}]
- name: nothing will replace it
  subject: *member
  objects: [{<<: *db, spec: {updateStrategy: {type: OnDelete}}}]
- name: a DaemonSet has a newer revision
  subject: &agent {kind: Pod, metadata: {labels: {pod-template-generation: "1"}, ownerReferences: [{kind: DaemonSet, uid: ds}]}, status: *crashed}
  objects: [{kind: DaemonSet, metadata: {name: ds, annotations: {deprecated.daemonset.template.generation: "2"}}}]
  want: *repairable
- name: it is of the DaemonSet's newest revision
  subject: *agent
  objects: [{kind: DaemonSet, metadata: {name: ds, annotations: {deprecated.daemonset.template.generation: "1"}}}]

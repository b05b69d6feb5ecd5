- name: the template has been repaired
  subject: &pod
    kind: Pod
    metadata: {name: db-0, labels: {controller-revision-hash: a}, ownerReferences: [{kind: StatefulSet, uid: db}]}
    status: {containerStatuses: [{name: app, state: {running: {}}}]}
  objects: [&db {kind: StatefulSet, metadata: {name: db}, status: {updateRevision: b}}]
  want: 'Progressing ContainersNotReady: container app: it is running, but not ready; it is of an old revision, and must be deleted for the StatefulSet to replace it'
- name: it is of the newest revision
  subject: *pod
  objects: [{<<: *db, status: {updateRevision: a}}]
- name: the controller does not wait for it
  subject: *pod
  objects: [{<<: *db, spec: {podManagementPolicy: Parallel}}]

- name: its image is being pulled
  subject: &pod
    kind: Pod
    metadata: {ownerReferences: [{kind: Job, name: job, uid: job, controller: true}]}
    status: {containerStatuses: [{name: app, state: {waiting: {reason: ContainerCreating}}}]}
  objects: [&job {kind: Job, metadata: {name: job, ownerReferences: [{kind: CronJob, uid: nightly, controller: true}]}}]
  events: [{type: Normal, container: app, reason: Pulling, last: T+0}]
  want: 'Ready Running: it belongs to a run of a CronJob that is under way'
- name: its sandbox cannot be made
  subject: *pod
  objects: [*job]
  events: [{reason: FailedCreatePodSandBox, last: T+0, message: no address}]
- name: Events may not be read
  subject: *pod
  objects: [*job]
  denied: [events]
- name: its Job is not a CronJob's
  subject: *pod
  objects: [{kind: Job, metadata: {name: job}}]

- name: the CronJob has been repaired
  subject: &cron
    kind: CronJob
    metadata: {name: nightly, generation: 2}
    spec: {jobTemplate: &new {spec: {template: {spec: {containers: [{image: "report:2"}]}}}}}
    status: {lastScheduleTime: T+60, lastSuccessfulTime: T+5}
  objects:
    - &job
      kind: Job
      metadata: {name: job, creationTimestamp: T+60, ownerReferences: [{kind: CronJob, uid: nightly, controller: true}]}
      spec: &old {template: {spec: {containers: [{image: "report:1"}]}}}
      status: {conditions: [{type: Failed, status: "True", lastTransitionTime: T+70}]}
  want: 'Ready EarlierTemplate: its last run failed, but its template has been changed since'
- name: its Job
  subject: *job
  objects: [*cron]
  want: &history 'Ready EarlierTemplate: it failed, but the CronJob nightly has been changed since'
- name: its pod
  subject: {kind: Pod, metadata: &owned {ownerReferences: [{kind: Job, uid: job, controller: true}]}, status: {phase: Failed}}
  objects: [*job, *cron]
  want: *history
- name: a pod that never starts
  subject: &stuck {kind: Pod, metadata: *owned, status: {containerStatuses: [{name: app, state: {waiting: {reason: ImagePullBackOff}}}]}}
  objects: [&active {<<: *job, status: {active: 1}}, *cron]
  want: *history
- name: and that holds up the next run
  subject: *stuck
  objects: [*active, {<<: *cron, spec: {concurrencyPolicy: Forbid, jobTemplate: *new}}]
- name: only the schedule has changed
  subject: {<<: *cron, spec: {jobTemplate: {spec: *old}}}
  objects: [*job]
- name: admission changed the Job
  subject: *job
  objects: [{<<: *cron, metadata: {name: nightly, generation: 2, managedFields: [{time: T+0, fieldsV1: {"f:spec": {}}}]}}]
- name: a later run has failed, and its Job is gone
  subject: {<<: *cron, status: {lastScheduleTime: T+120, lastSuccessfulTime: T+5}}
  objects: [*job]
- name: the new template is refused
  subject: *cron
  objects: [*job]
  events: [{reason: FailedCreate, last: T+120}]

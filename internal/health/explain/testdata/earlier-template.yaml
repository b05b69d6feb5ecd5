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
- name: it has been changed, and the failed Job is gone
  subject: &changed
    <<: *cron
    metadata: {name: nightly, generation: 2, managedFields: [&ended {time: T+70, fieldsV1: {"f:status": {}}}, &edit {time: T+90, fieldsV1: {"f:spec": {}}}]}
  want: &unproven 'Ready EarlierTemplate: it has been changed since its last run ! NoSuccess: its last Job is gone without a recorded success, and it has not run since it was changed'
- name: only an older Job is left
  subject: *changed
  objects: [{<<: *job, metadata: {creationTimestamp: T+0, ownerReferences: [{kind: CronJob, uid: nightly, controller: true}]}, status: {conditions: [{type: Complete, status: "True"}]}}]
  want: *unproven
- name: the Job is there, and shows that the change was not to the template
  subject: {<<: *changed, spec: {jobTemplate: {spec: *old}}}
  objects: [*job]
- name: the run that was due began only after the change
  subject: {<<: *cron, metadata: {name: nightly, generation: 2, managedFields: [{<<: *ended, time: T+100}, *edit]}}
- name: only its labels have changed
  subject: {<<: *cron, metadata: {name: nightly, generation: 1, managedFields: [*ended, *edit]}}
- name: Jobs that may not be read are not gone
  subject: *changed
  denied: [jobs]
- name: the Job is gone, and the new template is refused
  subject: *changed
  events: [{reason: FailedCreate, last: T+120}]

- name: its pod cannot start
  subject: &cron {kind: CronJob, status: {active: [{name: job}]}}
  objects:
    - &job {kind: Job, metadata: {name: job, ownerReferences: [{kind: CronJob, uid: web, controller: true}]}, status: {active: 1}}
    - &stuck
      kind: Pod
      metadata: &pod {name: a, ownerReferences: [{kind: Job, uid: job, controller: true}]}
      status: {containerStatuses: [{name: app, state: {waiting: {reason: InvalidImageName, message: bad}}}]}
  want: &error 'Progressing RunError: pod a: InvalidImageName: container app: bad'
- name: the same for its Job
  subject: *job
  objects: [*stuck]
  want: *error
- name: its pod is refused
  subject: &empty {<<: *job, status: {}}
  events: [{reason: FailedCreate, last: T+0, message: 'Error creating: serviceaccount "run" not found'}]
  want: 'Progressing RunError: serviceaccount "run" not found'
- name: the quota that refused it is gone
  subject: *empty
  events: [{reason: FailedCreate, last: T+0, message: 'exceeded quota: few, requested: pods=1, used: pods=1'}]
- name: its pod is starting
  subject: *cron
  objects: [*job, {kind: Pod, metadata: *pod, status: {phase: Pending}}]

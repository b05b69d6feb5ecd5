- name: a quota stops it
  subject: &cron {kind: CronJob, status: {lastScheduleTime: T+0, lastSuccessfulTime: T+5}}
  objects:
    - &quota {kind: ResourceQuota, metadata: {name: few}, status: {hard: {count/jobs.batch: "1"}, used: {count/jobs.batch: "1"}}}
    - {kind: Job, metadata: {name: web-1, creationTimestamp: T+0, ownerReferences: &owner [{kind: CronJob, uid: web, controller: true}]}}
  events: &refused
    - reason: FailedCreate
      last: T+70
      message: 'Error creating job: jobs.batch "web-2" is forbidden: exceeded quota: few, requested: count/jobs.batch=1, used: count/jobs.batch=1, limited: count/jobs.batch=1'
  want: 'Failed FailedCreate: exceeded quota: few, requested: count/jobs.batch=1, used: count/jobs.batch=1, limited: count/jobs.batch=1 (repairable)'
- name: admission stops its first run
  subject: {kind: CronJob}
  events: &denied [{reason: FailedCreate, last: T+70, message: 'Error creating job: admission webhook "policy" denied the request'}]
  want: 'Failed FailedCreate: admission webhook "policy" denied the request (repairable)'
- name: the quota has been raised
  subject: *cron
  objects: [{<<: *quota, status: {hard: {count/jobs.batch: "2"}, used: {count/jobs.batch: "1"}}}]
  events: *refused
- name: the quota is gone
  subject: *cron
  events: *refused
- name: the Job was created late
  subject: {kind: CronJob, status: {lastScheduleTime: T+60, active: [{name: web-2}]}}
  objects: [{kind: Job, metadata: {name: web-2, creationTimestamp: T+80, ownerReferences: *owner}}]
  events: *denied
- name: a later run was scheduled
  subject: {kind: CronJob, status: {lastScheduleTime: T+120}}
  events: *denied
- name: it is suspended
  subject: {kind: CronJob, spec: {suspend: true}}
  events: *denied
- name: Events may not be read
  subject: *cron
  events: *denied
  denied: [events]
- name: the Job that was created late may not be read
  subject: {kind: CronJob, status: {lastScheduleTime: T+60, active: [{name: web-2}]}}
  events: *denied
  denied: [jobs]
- name: it has been edited since
  subject: {kind: CronJob, metadata: {managedFields: [{time: T+80, fieldsV1: {"f:spec": {}}}]}}
  events: *denied

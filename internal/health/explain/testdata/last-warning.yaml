- name: a load balancer that cannot be made
  subject: &service {kind: Service, metadata: {creationTimestamp: T+10}, spec: {type: LoadBalancer}}
  events:
    - &failed {reason: SyncLoadBalancerFailed, last: T+20, message: no subnet}
    - {type: Normal, reason: EnsuringLoadBalancer, last: T+20}
  want: 'Progressing NoAddress: no load balancer has given it an address; SyncLoadBalancerFailed: no subnet'
- name: a cluster-scoped object that cannot be deleted
  subject: {kind: PersistentVolume, metadata: {deletionTimestamp: T+10, finalizers: [hold]}, status: {phase: Released}}
  events: [{reason: VolumeFailedDelete, last: T+20, message: still attached}]
  want: 'Terminating Finalizers: hold: VolumeFailedDelete: still attached'
- name: something has happened since
  subject: *service
  events: [*failed, {type: Normal, reason: EnsuredLoadBalancer, last: T+30}]
- name: the warning is from before its state
  subject: *service
  events: [{<<: *failed, last: T+0}]
- name: the controller repeats another Event in the same round
  subject: *service
  events: [*failed, {type: Normal, reason: EnsuringLoadBalancer, first: T+10, last: T+21}]
  want: 'Progressing NoAddress: no load balancer has given it an address; SyncLoadBalancerFailed: no subnet'
- name: the status has a vaguer error
  subject: {kind: PersistentVolume, status: {phase: Failed, message: it cannot be recycled}}
  events: [&denied {reason: VolumeFailedRecycle, last: T+20, message: 'scrub: access denied'}]
  want: 'Failed Failed: it cannot be recycled; VolumeFailedRecycle: scrub: access denied'
- name: the status has the same error in other words
  subject: {kind: PersistentVolume, status: {phase: Failed, message: 'cannot recycle: access denied'}}
  events: [*denied]

- name: a warning that no check knows
  subject: &pending {kind: Pod, status: {phase: Pending}}
  events: &claim [{reason: FailedResourceClaimCreation, last: T+10, message: no template}]
  want: 'Progressing FailedResourceClaimCreation: no template'
- name: it has been scheduled since
  subject: {kind: Pod, status: {phase: Pending, conditions: [{type: PodScheduled, status: "True", lastTransitionTime: T+20}]}}
  events: *claim
- name: a warning that another check has weighed
  subject: *pending
  events: [{reason: FailedMount, last: T+10}]

- name: a missing Secret
  subject: {kind: Pod, status: {initContainerStatuses: [{name: migrate, state: {waiting: {reason: CreateContainerConfigError, message: secret "db" not found}}}]}}
  want: 'Failed CreateContainerConfigError: init container migrate: secret "db" not found (repairable)'
- name: it is being created
  subject: {kind: Pod, status: {containerStatuses: [{name: app, state: {waiting: {reason: ContainerCreating}}}]}}

- name: no pod uses it
  subject: &claim {kind: PersistentVolumeClaim, spec: {storageClassName: late}, status: {phase: Pending}}
  objects: [&class {kind: StorageClass, metadata: {name: late}, volumeBindingMode: WaitForFirstConsumer}]
  want: &well 'Ready WaitForFirstConsumer: no pod uses it yet'
- name: only its Event may be read
  subject: *claim
  events: [{type: Normal, reason: WaitForFirstConsumer, last: T+0}]
  denied: [storageclasses]
  want: *well
- name: a pod uses it
  subject: *claim
  objects: [*class, {kind: Pod, spec: {volumes: [{persistentVolumeClaim: {claimName: web}}]}}]
- name: a node has been chosen
  subject: {<<: *claim, metadata: {annotations: {volume.kubernetes.io/selected-node: a}}}
  objects: [*class]
- name: its class binds at once
  subject: *claim
  objects: [{<<: *class, volumeBindingMode: Immediate}]
- name: its class is gone
  subject: *claim
  events: [{type: Normal, reason: WaitForFirstConsumer, last: T+0}]
- name: pods may not be read
  subject: *claim
  objects: [*class]
  denied: [pods]

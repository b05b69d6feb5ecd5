- name: a wrong selector
  subject: &service {kind: Service, spec: {selector: {app: web}, ports: [{name: http, port: 80, targetPort: http}]}}
  objects:
    - {kind: Pod, metadata: {name: a, labels: {app: wbe}}}
    - {kind: EndpointSlice, metadata: &slice {labels: {kubernetes.io/service-name: web}}}
  want: &noPod 'Failed NoPods: its selector app=web matches no pod (repairable)'
- name: only an old revision and a pod that has ended had the labels
  subject: *service
  objects:
    - {kind: Pod, metadata: {name: a, labels: {app: web}}, status: {phase: Failed}}
    - kind: ReplicaSet
      metadata: {ownerReferences: [{kind: Deployment, uid: d, controller: true}]}
      spec: {replicas: 0, template: &template {metadata: {labels: {app: web, tier: front}}}}
  want: *noPod
- name: a wrong target port
  subject: *service
  objects:
    - {kind: EndpointSlice, metadata: *slice, endpoints: [{}]}
    - {kind: Pod, metadata: {labels: {app: web}}, spec: {containers: [{ports: [{name: web, containerPort: 80}, {name: http, protocol: UDP}]}]}}
  want: 'Failed TargetPortNotFound: no selected pod has a port named "http" (they have http/UDP,web) (repairable)'
- name: its workload has yet to make a pod
  subject: *service
  objects: [{kind: Deployment, spec: {replicas: 1, template: *template}}]
  want: 'Progressing NoPods: deployment "web" has no pod with the labels app=web yet'
- name: it has endpoints
  subject: *service
  objects: [{kind: EndpointSlice, metadata: *slice, endpoints: [{}], ports: [{name: http}]}]
- name: one pod's sidecar has the port
  subject: *service
  objects:
    - {kind: Pod, metadata: {name: old, labels: {app: web}}}
    - {kind: Pod, metadata: {labels: {app: web}}, spec: {initContainers: [{ports: [{name: http}]}]}}
- name: a number need not be declared
  subject: {kind: Service, spec: {selector: {app: web}, ports: [{port: 80, targetPort: 8080}]}}
  objects: [{kind: Pod, metadata: {labels: {app: web}}}]
- name: scaled to zero
  subject: *service
  objects: [{kind: StatefulSet, spec: {replicas: 0, template: *template}}]
- name: a DaemonSet for which there is no node
  subject: *service
  objects: [{kind: DaemonSet, spec: {template: *template}, status: {desiredNumberScheduled: 0}}]
- name: a CronJob between its runs
  subject: *service
  objects: [{kind: CronJob, spec: {jobTemplate: {spec: {template: *template}}}}]
- name: one pod of a StatefulSet that has been scaled down
  subject: {kind: Service, spec: {selector: {app: web, statefulset.kubernetes.io/pod-name: web-2}}}
  objects: [{kind: StatefulSet, spec: {replicas: 2, template: *template}}]
- name: no selector
  subject: {kind: Service, spec: {ports: [{port: 80}]}}
- name: the selector of an ExternalName is ignored
  subject: {kind: Service, spec: {type: ExternalName, selector: {app: web}}}
- name: pods may not be read
  subject: *service
  denied: [pods]
- name: a workload that may not be read could be scaled to zero
  subject: *service
  denied: [deployments]
- name: a pod of a StatefulSet by its name alone
  subject: {kind: Service, spec: {selector: {statefulset.kubernetes.io/pod-name: web-2}}}
  objects: [{kind: StatefulSet, spec: {replicas: 2, template: *template}}]
- name: a port that is switched off, beside one that works
  subject: {kind: Service, spec: {selector: {app: web}, ports: [{name: http, targetPort: 80}, {name: metrics, targetPort: metrics}]}}
  objects: [{kind: Pod, metadata: {labels: {app: web}}, spec: {containers: [{ports: [{name: web}]}]}}]
  want: 'Ready ! TargetPortNotFound: no selected pod has a port named "metrics" (they have web)'
- name: headless
  subject: {kind: Service, spec: {clusterIP: None, selector: {app: web}}}
  want: &warned 'Ready ! NoPods: its selector app=web matches no pod'
- name: an operator made it
  subject: {<<: *service, metadata: {ownerReferences: [{kind: Database, uid: db, controller: true}]}}
  want: *warned
- name: no pod has the role just now
  subject: &replicas {kind: Service, spec: {selector: {app: web, role: replica}}}
  objects: [&primary {kind: Pod, metadata: {labels: {app: web, role: primary}}}]
  want: 'Ready ! NoPods: its selector app=web,role=replica matches no pod'
- name: the program has yet to set the label
  subject: {kind: Service, spec: {selector: {app: web, vault-active: "true"}}}
  objects: [&stateful {kind: StatefulSet, spec: {replicas: 1, template: *template}}]
  want: 'Ready ! NoPods: its selector app=web,vault-active=true matches no pod'
- name: a role of an application that is not there
  subject: *replicas
  objects: [{kind: Pod, metadata: {labels: {app: other, role: replica}}}]
  want: 'Failed NoPods: its selector app=web,role=replica matches no pod (repairable)'
- name: a mistyped role
  subject: {kind: Service, spec: {selector: {app: web, role: primray}}}
  objects: [*primary, *stateful]
  want: 'Failed NoPods: its selector app=web,role=primray matches no pod (repairable)'
- name: a mistyped key
  subject: {kind: Service, spec: {selector: {app: web, teir: front}}}
  objects: [*stateful]
  want: 'Failed NoPods: its selector app=web,teir=front matches no pod (repairable)'
- name: another value than the template's
  subject: {kind: Service, spec: {selector: {app: web, color: blue}}}
  objects: [{kind: Deployment, spec: {replicas: 1, template: {metadata: {labels: {app: web, color: green}}}}}]
  want: 'Failed NoPods: its selector app=web,color=blue matches no pod (repairable)'
- name: a label that only a template would set
  subject: {kind: Service, spec: {selector: {app: web, app.kubernetes.io/component: api}}}
  objects: [*stateful]
  want: 'Failed NoPods: its selector app.kubernetes.io/component=api,app=web matches no pod (repairable)'

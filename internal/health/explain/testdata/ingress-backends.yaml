- name: a missing Service is named once
  subject:
    kind: Ingress
    spec:
      defaultBackend: {service: {name: shop, port: {number: 80}}}
      rules: [{host: a}, {http: {paths: [{backend: {service: {name: shop, port: {number: 80}}}}]}}]
    status: &address {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
  want: 'Failed ServiceNotFound: service "shop" not found (repairable)'
- name: a target port as the port, and a missing Secret
  subject:
    kind: Ingress
    spec: {defaultBackend: {service: {name: shop, port: {number: 8080}}}, tls: [{secretName: cert}]}
  objects: [&service {kind: Service, metadata: {name: shop}, spec: {ports: [{name: http, port: 80, targetPort: 8080}]}}]
  want: 'Progressing NoAddress: no load balancer has given it an address ! PortNotFound: service "shop" has no port 8080 (it has http:80) ! TLSSecretNotFound: secret "cert" not found'
- name: a missing port name
  subject: {kind: Ingress, spec: {defaultBackend: {service: {name: shop, port: {name: https}}}}, status: *address}
  objects: [*service]
  want: 'Failed PortNotFound: service "shop" has no port https (it has http:80) (repairable)'
- name: a missing Secret
  subject: &tls {kind: Ingress, spec: {defaultBackend: {service: {name: shop, port: {name: http}}}, tls: [{secretName: cert}]}, status: *address}
  objects: [*service]
  want: 'Ready ! TLSSecretNotFound: secret "cert" not found'
- name: a certificate that is being issued
  subject: &issued {<<: *tls, metadata: {annotations: {cert-manager.io/cluster-issuer: acme}}}
  objects: [*service]
  want: 'Progressing TLSSecretNotFound: secret "cert" not found'
- name: all is there
  subject: *tls
  objects: [*service, {kind: Secret, metadata: {name: cert}}]
- name: nothing may be read
  subject: *tls
  denied: [secrets, services]
- name: backends that need no port, and the default certificate
  subject:
    kind: Ingress
    spec:
      tls: [{hosts: [a]}, {secretName: other/cert}]
      rules:
        - http:
            paths:
              - backend: {service: {name: outside, port: {number: 443}}}
              - backend: {service: {name: redirect, port: {name: use-annotation}}}
              - backend: {resource: {kind: Bucket, name: static}}
  objects: [{kind: Service, metadata: {name: outside}, spec: {type: ExternalName}}]
- name: cert-manager skips it
  subject: *issued
  objects: [*service]
  events: [&skipped {reason: BadConfig, last: T+0, message: no hosts}, {type: Normal, reason: Sync, last: T+60}]
  want: 'Progressing TLSSecretNotFound: secret "cert" not found; BadConfig: no hosts'
- name: cert-manager has taken it up since
  subject: *issued
  objects: [*service]
  events: [*skipped, {type: Normal, reason: CreateCertificate, last: T+60}]
  want: 'Progressing TLSSecretNotFound: secret "cert" not found'
- name: Contour takes the Secret from another namespace
  subject: {<<: *tls, metadata: {annotations: {projectcontour.io/tls-cert-namespace: certs}}}
  objects: [*service]
- name: an operator made it
  subject: {kind: Ingress, metadata: {ownerReferences: [{kind: Shop, uid: a}]}, spec: {defaultBackend: {service: {name: shop}}}, status: *address}
  want: 'Ready ! ServiceNotFound: service "shop" not found'

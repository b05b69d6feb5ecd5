image:
  # Required. There is no default, because an APIService without a server stops
  # every namespace in the cluster from being deleted.
  repository: ""
  # Empty means the chart's appVersion.
  tag: ""
  # If set, it is used instead of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicas: 2

tls:
  # generated:      made at install and kept across upgrades. Needs a cluster to render against.
  # certManager:    issued, renewed and injected by cert-manager.
  # existingSecret: taken from the kubernetes.io/tls Secret named below.
  mode: generated
  existingSecret:
    name: ""
    # PEM. Empty means the Secret's ca.crt, which needs a cluster to render against.
    caBundle: ""
  certManager:
    # Empty means a CA of the chart's own. Another issuer must fill in ca.crt.
    issuerRef: {}

rbac:
  # Lets every authenticated user read the API.
  grantToAuthenticated: false

# How long a stopping pod keeps serving while traffic moves to the others.
shutdownDelaySeconds: 10
extraArgs: []

# docs/performance.md has the measurements behind these.
resources:
  requests:
    cpu: 20m
    memory: 128Mi

podDisruptionBudget:
  enabled: true
podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
# Empty means a preference for different nodes.
topologySpreadConstraints: []

# Both need the Prometheus Operator's CRDs.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}

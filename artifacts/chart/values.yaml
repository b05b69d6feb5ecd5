image:
  # A released chart defaults to the image released with it, by digest. In a
  # checkout this is required, because an APIService without a server stops
  # every namespace in the cluster from being deleted.
  repository: ""
  # Empty means the chart's appVersion. Setting this or the repository drops the
  # released digest.
  tag: ""
  # If set, it is used instead of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicas: 2

# Firewalls that shield nodes from the control plane leave the kubelet's port open.
# On the host network and on EKS Fargate the kubelet has it, so pick another.
port: 10250
# For clusters whose control plane cannot reach the pod network.
hostNetwork: false
# Empty means ClusterFirst, or ClusterFirstWithHostNet on the host network.
dnsPolicy: ""
# maxSurge and maxUnavailable. Empty means that a new pod starts before an old one
# stops, or on the host network after it.
rollingUpdate: {}

apiService:
  # If false, registering the API and its CA bundle is up to you, and so is
  # removing it before you uninstall.
  create: true
  # With one of cert-manager's inject-ca-from annotations, the CA bundle is left to it.
  annotations: {}

networkPolicy:
  enabled: false
  # Peers that may reach the server's port. Empty means any. A list must cover kube-apiserver.
  ingressFrom: []
  # Egress rules. Empty means that all is allowed. A list must cover kube-apiserver.
  egress: []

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
  # Lets every authenticated user read memberships and definitions, but not health.
  grantToAuthenticated: false

# docs/guides/health.md explains these. Without a category, the others have no effect.
health:
  # The categories whose objects are counted, such as [managed, data.acme].
  categories: []
  # Existing ClusterRoles that let the server list and watch those objects, such as [crossplane-view].
  clusterRoles: []
  # Labels of the objects to copy onto their metrics and alerts, such as [crossplane.io/claim-namespace].
  labels: []
  # Entries with apiVersion, kind and current, as in a file for the plugin's --rules.
  rules: []

# How long a stopping pod keeps serving while traffic moves to the others.
shutdownDelaySeconds: 10
# More flags for the server. docs/guides/operations.md lists them.
extraArgs: []

# docs/reference/performance.md has the measurements behind these.
resources:
  requests:
    cpu: 20m
    # Empty means 128Mi, or 256Mi with health, which covers 2,000 types and 20,000 objects.
    memory: ""

# For every object. The labels go on the pods too.
commonLabels: {}
commonAnnotations: {}

# Merged over settings that meet the restricted Pod Security Standard and make the
# root file system read-only. Set a field to null to drop it. Helm 3 discards
# a null with --reuse-values, and Helm 4 one in an umbrella chart's values.yaml.
podSecurityContext: {}
securityContext: {}

# At most one pod is evicted at a time. From Kubernetes 1.27, one that is not ready always can be.
podDisruptionBudget:
  enabled: true
podAnnotations: {}
podLabels: {}
# system-cluster-critical is recommended: without these pods, no namespace finishes deleting.
priorityClassName: ""
# GKE admits pods of a system-* class only in kube-system, or where a quota names
# the class. So the chart adds such a quota, which is too high to limit anything.
resourceQuota:
  enabled: true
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
  # With neither field set, Prometheus sends its own token (bearerTokenFile).
  tokenSecret:
    # Makes the Secret, for a ServiceAccount whose only grant is /metrics.
    create: false
    # A Secret in this namespace with the key "token".
    name: ""
prometheusRule:
  enabled: false
  labels: {}
  # How long one object may stay not Ready before KubeCategoriesObjectNotReady fires.
  notReadySeconds: 3600

# Kinds that do their job by existing, though they have /status or keep records there. "*" is any kind, or any group.
# Such an object is Ready, unless the conventions find something else in its status.

# Calico
crd.projectcalico.org: "*"
projectcalico.org: "*"

# Cilium
cilium.io: >-
  CiliumBGPClusterConfig CiliumBGPNodeConfig CiliumBGPPeerConfig CiliumClusterwideNetworkPolicy CiliumEndpoint
  CiliumIdentity CiliumL2AnnouncementPolicy CiliumLoadBalancerIPPool CiliumNetworkPolicy CiliumNode

# Cluster API
cluster.x-k8s.io: MachineHealthCheck

# Crossplane
apiextensions.crossplane.io: Composition CompositionRevision EnvironmentConfig
pkg.crossplane.io: Lock
"*": ClusterProviderConfig ClusterProviderConfigUsage ProviderConfig ProviderConfigUsage StoreConfig

# The load balancers of EKS and GKE
elbv2.k8s.aws: TargetGroupBinding
cloud.google.com: BackendConfig
networking.gke.io: FrontendConfig

# Istio
extensions.istio.io: "*"
networking.istio.io: "*"
security.istio.io: "*"
telemetry.istio.io: "*"

# Knative
caching.internal.knative.dev: Image

# Kong
configuration.konghq.com: KongClusterPlugin KongIngress KongPlugin

# Kubernetes' add-ons
autoscaling.k8s.io: VerticalPodAutoscalerCheckpoint
snapshot.storage.k8s.io: VolumeSnapshotClass
secrets-store.csi.x-k8s.io: SecretProviderClass

# KEDA
keda.sh: ClusterTriggerAuthentication TriggerAuthentication

# Kyverno
kyverno.io: CleanupPolicy ClusterCleanupPolicy
policies.kyverno.io: DeletingPolicy NamespacedDeletingPolicy

# Linkerd
linkerd.io: ServiceProfile

# Longhorn
longhorn.io: RecurringJob Setting

# MetalLB
metallb.io: BFDProfile BGPAdvertisement BGPPeer Community IPAddressPool L2Advertisement ServiceBGPStatus ServiceL2Status

# OpenShift
apiserver.openshift.io: APIRequestCount
build.openshift.io: BuildConfig
config.openshift.io: >-
  APIServer Authentication Build Console DNS FeatureGate Image ImageContentPolicy ImageDigestMirrorSet ImageTagMirrorSet
  Infrastructure Ingress Network Node OAuth OperatorHub Project Proxy Scheduler
console.openshift.io: "*"
helm.openshift.io: "*"
image.openshift.io: ImageStream
ingress.operator.openshift.io: DNSRecord
machine.openshift.io: MachineHealthCheck
network.openshift.io: "*"
operator.openshift.io: CloudCredential ImageContentSourcePolicy
quota.openshift.io: "*"
tuned.openshift.io: Tuned

# Operator Lifecycle Manager
operators.coreos.com: OLMConfig OperatorCondition OperatorGroup
packages.operators.coreos.com: PackageManifest

# OpenTelemetry
opentelemetry.io: Instrumentation

# Prometheus operator
monitoring.coreos.com: AlertmanagerConfig PodMonitor Probe PrometheusRule ScrapeConfig ServiceMonitor

# Tekton and Argo
tekton.dev: ClusterTask Pipeline StepAction Task
argoproj.io: AppProject

# Traefik
traefik.containo.us: "*"
traefik.io: "*"

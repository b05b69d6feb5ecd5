# How the objects of a kind are linked to others. An entry is for `kinds`, as KIND.GROUP or *.GROUP,
# or for the types that are in all of its `categories`. The first entry that fits a type is used.
#
# A kind with an entry has no dependents but those that the entry gives. A built-in kind without one has none.
# Below any other kind, every type must be searched.
#
#   owns      The kinds whose owner references point at it.
#   makes     Fields that name its dependents, where those need have no owner reference.
#   needs     Fields that name what it cannot work without.
#   holds     Fields that name an object whose deletion it prevents.
#   madeBy    A field that names the object that made it.
#   labels    The labels that name it on all that it has made. They find what is left once it is gone.
#   revision  The field that has the revision of what it offers.
#
# A field is given by `at`, and may be a list. It holds a name, with or without apiVersion, group, kind and
# namespace. A link's own `kind` and `group` are the defaults, and the namespace defaults to the object's.

# Kubernetes
- kinds: [Deployment.apps]
  owns: [ReplicaSet.apps]
- kinds: [ReplicaSet.apps, ReplicationController, Job.batch]
  owns: [Pod]
- kinds: [StatefulSet.apps]
  owns: [Pod, ControllerRevision.apps, PersistentVolumeClaim]
- kinds: [DaemonSet.apps]
  owns: [Pod, ControllerRevision.apps]
- kinds: [CronJob.batch]
  owns: [Job.batch]
- kinds: [Pod]
  owns: [PersistentVolumeClaim]
- kinds: [Service]
  owns: [EndpointSlice.discovery.k8s.io]
- kinds: [Ingress.networking.k8s.io]
  owns: [Certificate.cert-manager.io]
- kinds: ["*.apiextensions.k8s.io", "*.apiregistration.k8s.io", "*.config.kube-categories.dev"]

# cert-manager
- kinds: [Certificate.cert-manager.io]
  owns: [CertificateRequest.cert-manager.io]
  needs: [{at: spec.issuerRef, kind: Issuer, group: cert-manager.io}]
- kinds: [CertificateRequest.cert-manager.io]
  owns: [Order.acme.cert-manager.io]
- kinds: [Order.acme.cert-manager.io]
  owns: [Challenge.acme.cert-manager.io]
- kinds: [Challenge.acme.cert-manager.io]
  owns: [Pod, Service, Ingress.networking.k8s.io]
- kinds: ["*.cert-manager.io"]

# Crossplane
- categories: [claim]
  makes: [{at: spec.resourceRef}]
  labels: {name: crossplane.io/claim-name, namespace: crossplane.io/claim-namespace}
- categories: [composite]
  makes: [{at: spec.resourceRefs}, {at: spec.crossplane.resourceRefs}]
  madeBy: {at: spec.claimRef}
  # Below a nested composite, the label names the topmost one.
  labels: {name: crossplane.io/composite, inherited: true}
- categories: [crossplane, managed]
- kinds: [Composition.apiextensions.crossplane.io]
  owns: [CompositionRevision.apiextensions.crossplane.io]
- kinds: [Usage.apiextensions.crossplane.io, Usage.protection.crossplane.io, ClusterUsage.protection.crossplane.io]
  holds: [{at: spec.of, nameIn: resourceRef}]
# A definition's own conditions cover its CRDs.
- kinds: [CompositeResourceDefinition.apiextensions.crossplane.io, DeploymentRuntimeConfig.pkg.crossplane.io]

# Flux
- kinds: [Kustomization.kustomize.toolkit.fluxcd.io]
  makes: [&inventory {at: status.inventory.entries, format: inventory, unless: spec.kubeConfig}]
  labels: {name: kustomize.toolkit.fluxcd.io/name, namespace: kustomize.toolkit.fluxcd.io/namespace}
  needs:
    - {at: spec.sourceRef, group: source.toolkit.fluxcd.io, always: true, revision: status.lastAppliedRevision}
    - {at: spec.dependsOn, kind: Kustomization, group: kustomize.toolkit.fluxcd.io}
- kinds: [HelmRelease.helm.toolkit.fluxcd.io]
  makes: [*inventory]
  labels: {name: helm.toolkit.fluxcd.io/name, namespace: helm.toolkit.fluxcd.io/namespace}
  needs:
    - {at: spec.chartRef, group: source.toolkit.fluxcd.io, always: true}
    - {at: spec.chart.spec.sourceRef, group: source.toolkit.fluxcd.io, always: true}
    - {at: status.helmChart, format: key, kind: HelmChart, group: source.toolkit.fluxcd.io, always: true}
    - {at: spec.dependsOn, kind: HelmRelease, group: helm.toolkit.fluxcd.io}
- kinds: [HelmChart.source.toolkit.fluxcd.io]
  needs: [{at: spec.sourceRef, group: source.toolkit.fluxcd.io}]
  revision: status.artifact.revision
- kinds: ["*.source.toolkit.fluxcd.io"]
  revision: status.artifact.revision
- kinds: ["*.notification.toolkit.fluxcd.io", "*.image.toolkit.fluxcd.io"]

# OpenShift
- kinds: [BuildConfig.build.openshift.io]
  owns: [Build.build.openshift.io]

# Situations that the conventions misjudge. Each entry that fits an object replaces its verdict, in this order.
# None applies while the status is about an earlier spec. A rule, ours or a user's, comes after them all.
#
# What must hold:
#   kinds       Kinds by group, as in passive.yaml.
#   was         The verdict so far has one of these states.
#   conditions  The object has one of these, as TYPE=STATUS or TYPE=STATUS/REASON.
#   if          CEL. It is false if it reads a missing field. It is slow, so narrow a wide entry by the fields above.
#   from        CEL for a time that must have come. The verdict changes at that moment, though the object does not.
#
# The verdict:
#   state, reason, and CEL for message, since and repairable. What is left out comes from the condition.

# Crossplane: a resource that exists and is down. One that is on its way says Creating.
# provider-aws also calls a CloudFront Distribution Unavailable for the minutes that each change takes.
- kinds: {"*": "*"}
  was: [Progressing, Suspended]
  conditions: [Ready=False/Unavailable]
  if: status.conditions.exists(c, c.type == 'Synced') && !(kind == 'Distribution' && apiVersion.startsWith('cloudfront.aws.crossplane.io/'))
  state: Failed

# These are Synced, and never get a Ready condition.
- kinds: &neverReady {apiextensions.crossplane.io: CompositionRevision, ops.crossplane.io: CronOperation WatchOperation}
  was: [Progressing]
  conditions: [Synced=True/ReconcileSuccess]
  state: Ready
- kinds: *neverReady
  was: [Ready]
  conditions: [ValidPipeline=False]
  state: Failed

# No activation policy asks for this definition.
- kinds: {apiextensions.crossplane.io: ManagedResourceDefinition}
  conditions: [Established=False/InactiveManagedResource]
  state: Ready

# A package keeps its earlier revisions, and reports on the active one itself.
- kinds: {pkg.crossplane.io: ConfigurationRevision FunctionRevision ProviderRevision}
  was: [Failed, Progressing, Unknown]
  if: spec.desiredState == 'Inactive'
  state: Ready
  reason: Inactive

# cert-manager: Ready stays true after a renewal has failed, and after the certificate has expired.
- kinds: &certificate {cert-manager.io: Certificate}
  was: [Ready, Progressing]
  conditions: [Issuing=False]
  if: has(status.lastFailureTime) || has(status.failedIssuanceAttempts)
  state: Failed
- kinds: *certificate
  was: [Ready, Progressing]
  conditions: [Issuing=True]
  if: has(status.lastFailureTime)
  state: Failed
  reason: IssuanceFailed
  message: "'its last issuance failed, and it is trying again'"
  since: status.lastFailureTime
  repairable: "true"
- kinds: *certificate
  from: status.notAfter
  state: Failed
  reason: Expired
  message: "'the certificate expired at ' + status.notAfter"
  repairable: status.conditions.exists(c, c.type == 'Issuing' && c.status == 'True')

# Flux: Ready is Unknown for the whole of the try that follows a failed one. A new revision may be the repair.
- &retry
  kinds: {kustomize.toolkit.fluxcd.io: Kustomization}
  was: [Progressing]
  conditions: [Ready=Unknown]
  if: status.history[0].lastReconciledStatus == 'HealthCheckFailed'
  state: Failed
  reason: HealthCheckFailed
  message: "'its last health check failed, and it is trying again'"
  since: status.history[0].firstReconciled
  repairable: status.history[0].?metadata.revision.orValue('') != status.?lastAttemptedRevision.orValue('')
- <<: *retry
  if: status.history[0].lastReconciledStatus == 'PruneFailed'
  reason: PruneFailed
  message: "'its last prune failed, and it is trying again'"
- <<: *retry
  if: status.history[0].lastReconciledStatus == 'ReconciliationFailed'
  reason: ReconciliationFailed
  message: "'its objects could not be applied, and it is trying again'"

# The status is from before a `flux reconcile`. No controller handles a suspended object, or a HelmRepository of the type oci.
- kinds:
    kustomize.toolkit.fluxcd.io: Kustomization
    helm.toolkit.fluxcd.io: HelmRelease
    source.toolkit.fluxcd.io: Bucket GitRepository HelmChart HelmRepository OCIRepository
    image.toolkit.fluxcd.io: ImageRepository ImageUpdateAutomation
    notification.toolkit.fluxcd.io: Receiver
  was: [Ready, Failed]
  if: >-
    metadata.annotations['reconcile.fluxcd.io/requestedAt'] != status.?lastHandledReconcileAt.orValue('') &&
    !spec.?suspend.orValue(false) && spec.?type.orValue('') != 'oci'
  state: Progressing
  reason: ReconcileRequested
  message: "'the controller has not handled the reconciliation that was requested'"

# Knative: the parts of a Revision that is scaled to zero.
- kinds:
    autoscaling.internal.knative.dev: Metric PodAutoscaler
    networking.internal.knative.dev: ServerlessService
  conditions:
    - Ready=False/NoTraffic
    - Active=False/NoTraffic
    - Ready=Unknown/NoHealthyBackends
    - Ready=False/NoHealthyBackends
    - Ready=Unknown/NoEndpoints
  state: Ready

# A Revision that no route leads to is history, however it ended.
- kinds: {serving.knative.dev: Revision}
  was: [Failed, Progressing]
  if: metadata.labels['serving.knative.dev/routingState'] == 'reserve'
  state: Ready
  reason: NotRouted
- kinds: {autoscaling.internal.knative.dev: PodAutoscaler}
  was: [Failed, Progressing]
  if: spec.reachability == 'Unreachable'
  state: Ready
  reason: NotRouted

# A health check counts a machine that is starting as expected, but not as healthy.
- kinds: {cluster.x-k8s.io: MachineHealthCheck, machine.openshift.io: MachineHealthCheck}
  was: [Ready]
  if: status.?currentHealthy.orValue(0) < status.expectedMachines
  state: Progressing
  reason: LessHealthy
  message: "string(status.?currentHealthy.orValue(0)) + ' of ' + string(status.expectedMachines) + ' machines are healthy'"

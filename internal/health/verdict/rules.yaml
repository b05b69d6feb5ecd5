# Rules for widely used projects that the conventions misjudge, in the format of --rules.
# Unlike a user's rule, each is only asked about an object that has a status, and always finds a list in
# status.conditions. One without "current" leaves the objects that it does not match to the conventions.

# An Application's last operation stays in its status, though it may have been repaired since.
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  failed: >-
    status.?health.status.orValue('') == 'Degraded' ||
    status.conditions.exists(c, c.type.endsWith('Error')) ||
    status.?sync.status.orValue('') != 'Synced' && status.?operationState.phase.orValue('') in ['Failed', 'Error']
  current: >-
    status.?health.status.orValue('') == 'Healthy' && status.?sync.status.orValue('') == 'Synced' &&
    !(status.?operationState.phase.orValue('') in ['Running', 'Terminating'])

# An Experiment that is running has no result yet.
- apiVersion: argoproj.io/v1alpha1
  kind: Experiment
  failed: status.?phase.orValue('') in ['Failed', 'Error']
  current: status.?phase.orValue('') == 'Successful'

# A CronWorkflow has conditions only for its errors.
- apiVersion: argoproj.io/v1alpha1
  kind: CronWorkflow
  failed: status.conditions.exists(c, c.type.endsWith('Error') && c.status == 'True')
  current: '!spec.?suspend.orValue(false)'

# Gloo writes its states as words or as numbers: 0 is pending, 1 accepted, 2 rejected and 3 a warning.
# It has one for each controller, and in old releases only one.
- &gloo
  apiVersion: gloo.solo.io/v1
  failed: >-
    status.?statuses.orValue({}).exists(name, status.statuses[name].?state.orValue(0) in [2, 3, 'Rejected', 'Warning']) ||
    status.?state.orValue(0) in [2, 3, 'Rejected', 'Warning']
  current: >-
    size(status.?statuses.orValue({})) > 0
    ? status.statuses.all(name, status.statuses[name].?state.orValue(0) in [1, 'Accepted'])
    : status.?state.orValue(0) in [1, 'Accepted']
- <<: *gloo
  apiVersion: gateway.solo.io/v1

# A Subscription's good state is called AtLatestKnown. One that only waits for approval of an upgrade is doing its job,
# and so is one whose old InstallPlan has been cleaned up.
- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  failed: >-
    status.?state.orValue('') == 'UpgradeFailed' ||
    status.conditions.exists(c, c.status == 'True' && c.type.matches('(Failed|Unhealthy)$'))
  current: >-
    status.?state.orValue('') == 'AtLatestKnown' ||
    has(status.installedCSV) && status.conditions.exists(c, c.reason == 'RequiresApproval')

# A DeploymentConfig stays Available during a rollout, and is not Available when it is scaled to zero.
- apiVersion: apps.openshift.io/v1
  kind: DeploymentConfig
  failed: >-
    status.conditions.exists(c,
      c.type == 'Progressing' && c.status == 'False' || c.type == 'ReplicaFailure' && c.status == 'True')
  current: >-
    status.?availableReplicas.orValue(0) >= spec.?replicas.orValue(0) &&
    status.conditions.exists(c, c.reason == 'NewReplicationControllerAvailable')

# Percona's clusters keep each condition that they have ever had, and all of them stay true.
- &percona
  apiVersion: pxc.percona.com/v1
  kind: PerconaXtraDBCluster
  failed: status.?state.orValue('') == 'error'
  current: status.?state.orValue('') == 'ready'
- <<: *percona
  apiVersion: psmdb.percona.com/v1
  kind: PerconaServerMongoDB

# A Longhorn volume that nothing uses is detached, and its robustness is unknown.
- apiVersion: longhorn.io/v1beta2
  kind: Volume
  failed: >-
    status.?robustness.orValue('') in ['degraded', 'faulted'] ||
    status.conditions.exists(c, c.type in ['Scheduled', 'scheduled'] && c.status == 'False')
  current: status.?state.orValue('') == 'detached' || status.?robustness.orValue('') == 'healthy'

# A collector counts its pods in a text such as "1/2". As a sidecar it has none of its own.
- apiVersion: opentelemetry.io/v1beta1
  kind: OpenTelemetryCollector
  current: >-
    spec.?mode.orValue('') == 'sidecar' ||
    [status.?scale.statusReplicas.orValue('').split('/')].all(n, size(n) == 2 && n[0] == n[1] &&
      (n[1] != '0' || spec.?replicas.orValue(1) == 0 || spec.?mode.orValue('') == 'daemonset'))

# Being scheduled is all that a ScheduledSparkApplication has to achieve.
- apiVersion: sparkoperator.k8s.io/v1beta2
  kind: ScheduledSparkApplication
  failed: status.?scheduleState.orValue('') == 'FailedValidation'
  current: status.?scheduleState.orValue('') == 'Scheduled' && !spec.?suspend.orValue(false)

# Kyverno's CEL policies keep their readiness one level down.
- apiVersion: policies.kyverno.io/v1
  failed: status.?conditionStatus.conditions.orValue([]).exists(c, c.status == 'False')
  current: status.?conditionStatus.ready.orValue(false)

# Those that delete only record when they last ran.
- &deleting
  apiVersion: policies.kyverno.io/v1
  kind: DeletingPolicy
  failed: status.?conditionStatus.conditions.orValue([]).exists(c, c.status == 'False')
- <<: *deleting
  kind: NamespacedDeletingPolicy

# A request for another platform's credentials is ignored, and never provisioned.
- apiVersion: cloudcredential.openshift.io/v1
  kind: CredentialsRequest
  failed: status.conditions.exists(c, c.status == 'True' && c.type.matches('Failure$|^Insufficient|^Missing'))
  current: status.?provisioned.orValue(false) || status.conditions.exists(c, c.type == 'Ignored' && c.status == 'True')

# A pool of machines is well when it is Updated.
- apiVersion: machineconfiguration.openshift.io/v1
  kind: MachineConfigPool
  failed: status.conditions.exists(c, c.type.endsWith('Degraded') && c.status == 'True')
  current: status.conditions.exists(c, c.type == 'Updated' && c.status == 'True')

# Istio writes what its analysis finds into the status, if it is asked to.
- &istio
  apiVersion: networking.istio.io/v1
  failed: status.?validationMessages.orValue([]).exists(m, m.?level.orValue('') in ['ERROR', 3])
- <<: *istio
  apiVersion: security.istio.io/v1
- <<: *istio
  apiVersion: telemetry.istio.io/v1
- <<: *istio
  apiVersion: extensions.istio.io/v1alpha1

# Rules for widely used projects that the conventions misjudge, in the format of --rules.

# An Application's last operation stays in its status, though it may have been repaired since.
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  failed: >-
    status.?health.status.orValue('') == 'Degraded' ||
    status.?conditions.orValue([]).exists(c, c.type.endsWith('Error')) ||
    status.?sync.status.orValue('') != 'Synced' && status.?operationState.phase.orValue('') in ['Failed', 'Error']
  current: status.?health.status.orValue('') == 'Healthy' && status.?sync.status.orValue('') == 'Synced'

# An Experiment that is running has no result yet.
- apiVersion: argoproj.io/v1alpha1
  kind: Experiment
  failed: status.?phase.orValue('') in ['Failed', 'Error']
  current: status.?phase.orValue('') == 'Successful'

# A CronWorkflow has conditions only for its errors.
- apiVersion: argoproj.io/v1alpha1
  kind: CronWorkflow
  failed: status.?conditions.orValue([]).exists(c, c.type.endsWith('Error') && c.status == 'True')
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
    status.?conditions.orValue([]).exists(c, c.status == 'True' && c.type.matches('(Failed|Unhealthy)$'))
  current: >-
    status.?state.orValue('') == 'AtLatestKnown' ||
    has(status.installedCSV) && status.?conditions.orValue([]).exists(c, c.?reason.orValue('') == 'RequiresApproval')

# A DeploymentConfig stays Available during a rollout, and is not Available when it is scaled to zero.
- apiVersion: apps.openshift.io/v1
  kind: DeploymentConfig
  failed: >-
    status.?conditions.orValue([]).exists(c,
      c.type == 'Progressing' && c.status == 'False' || c.type == 'ReplicaFailure' && c.status == 'True')
  current: >-
    status.?availableReplicas.orValue(0) >= spec.?replicas.orValue(0) &&
    status.?conditions.orValue([]).exists(c, c.?reason.orValue('') == 'NewReplicationControllerAvailable')

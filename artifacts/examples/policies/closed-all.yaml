# Keeps CRDs out of the category "all", and so out of `kubectl delete all --all`,
# unless their group is listed. A CRD that is in it already can still be updated.
#
# This policy does not need the kube-categories server. See docs/guides/policy.md.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: closed-all
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [apiextensions.k8s.io]
        apiVersions: ["*"]
        resources: [customresourcedefinitions]
        operations: [CREATE, UPDATE]
  variables:
    # Exact names, such as ['serving.knative.dev', 'keda.sh'].
    - name: allowedGroups
      expression: "[]"
    - name: joins
      expression: >-
        'all' in object.spec.names.?categories.orValue([]) &&
        (oldObject == null || !('all' in oldObject.spec.names.?categories.orValue([])))
  validations:
    - expression: "!variables.joins || object.spec.group in variables.allowedGroups"
      reason: Forbidden
      messageExpression: >-
        'the category "all" is closed to the group ' + object.spec.group +
        '; remove it from spec.names.categories'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: closed-all
spec:
  policyName: closed-all
  validationActions: [Deny]

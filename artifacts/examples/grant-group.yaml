# Lets the group "platform-team" read every category and resource.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: platform-team-categories
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kube-categories-viewer
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: platform-team

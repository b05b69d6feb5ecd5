# Lets the group "chefs" read the category "seafoods" and no other.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: seafoods-viewer
rules:
  - apiGroups: [kube-categories.dev]
    resources: [categorymemberships]
    resourceNames: [seafoods]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: chefs-seafoods
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: seafoods-viewer
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: chefs

apiVersion: v1
kind: ServiceAccount
metadata:
  name: kube-categories
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "kube-categories.labels" . | nindent 4 }}

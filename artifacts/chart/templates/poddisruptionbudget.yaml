{{- if .Values.podDisruptionBudget.enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: kube-categories
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "kube-categories.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "kube-categories.selector" . | nindent 6 }}
{{- end }}

{{- if .Values.prometheusRule.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: kube-categories
  namespace: {{ .Release.Namespace | quote }}
  {{- include "kube-categories.metadataWith" (dict "root" . "labels" .Values.prometheusRule.labels) | nindent 2 }}
spec:
  {{- $seconds := .Values.prometheusRule.notReadySeconds | default 3600 | int64 }}
  {{- .Files.Get "alerts.yaml" | replace ">= 3600" (printf ">= %d" $seconds) | trim | nindent 2 }}
{{- end }}

{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: kube-categories
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "kube-categories.labels" . | nindent 4 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "kube-categories.selector" . | nindent 6 }}
  endpoints:
    - port: https
      scheme: https
      interval: {{ .Values.serviceMonitor.interval }}
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      tlsConfig:
        serverName: {{ include "kube-categories.host" . }}
        ca:
          secret:
            name: {{ include "kube-categories.secretName" . }}
            key: ca.crt
{{- end }}

{{/* Names are fixed, since a cluster can hold only one APIService for the group. */}}

{{- define "kube-categories.selector" -}}
app.kubernetes.io/name: kube-categories
{{- end }}

{{- define "kube-categories.labels" -}}
{{ include "kube-categories.selector" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The name that the aggregator verifies the certificate against. */}}
{{- define "kube-categories.host" -}}
kube-categories.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "kube-categories.secretName" -}}
{{- if eq .Values.tls.mode "existingSecret" -}}
{{ required "tls.existingSecret.name is required when tls.mode is existingSecret" .Values.tls.existingSecret.name }}
{{- else -}}
kube-categories-tls
{{- end }}
{{- end }}

{{- define "kube-categories.image" -}}
{{- with .Values.image -}}
{{ required "image.repository is required" .repository }}
{{- if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end }}
{{- end }}

{{/*
The CA bundle that the APIService has now, plus the given PEM. Only adding to it
means that an upgrade cannot cut off pods that serve an earlier certificate.
*/}}
{{- define "kube-categories.extendedBundle" -}}
{{- $live := lookup "apiregistration.k8s.io/v1" "APIService" "" "v1alpha1.kube-categories.dev" -}}
{{- $bundle := dig "spec" "caBundle" "" $live | b64dec -}}
{{- if contains (trim .) $bundle -}}
{{ $bundle }}
{{- else -}}
{{ printf "%s\n%s" (trim $bundle) . | trimPrefix "\n" }}
{{- end }}
{{- end }}

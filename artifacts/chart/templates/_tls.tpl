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

{{/*
The Secret and the CA bundle would change owners, which Helm cannot do in step
with the pods, and could not roll back.
*/}}
{{- define "kube-categories.refuseModeChange" -}}
{{- $deployment := lookup "apps/v1" "Deployment" .Release.Namespace "kube-categories" -}}
{{- $installed := dig "metadata" "annotations" "kube-categories.dev/tls-mode" "" $deployment -}}
{{- if and .Release.IsUpgrade $installed (ne $installed .Values.tls.mode) -}}
{{- $steps := list
  (printf "tls.mode cannot change from %s to %s in place: the APIService would go down, and no namespace could finish deleting." $installed .Values.tls.mode)
  "These steps block no namespace, and lose nothing, since the server stores nothing:"
  "  1. if you protect a category, pin it as docs/guides/operations.md says: kubectl category protect --pinned | kubectl apply -f -"
  (printf "  2. helm uninstall %s --namespace %s --wait (in an umbrella chart, disable this one and upgrade)" .Release.Name .Release.Namespace)
  (printf "  3. if cert-manager has left it: kubectl --namespace %s delete secret kube-categories-tls" .Release.Namespace)
  "  4. install with the new mode, and run protect again without --pinned" -}}
{{ fail (join "\n" $steps) }}
{{- end }}
{{- end }}

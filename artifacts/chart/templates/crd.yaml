{{- /*
The CRD is a template because Helm does not apply a crds/ directory in an upgrade.
Deleting it would delete every definition, so Helm and Argo CD are told to keep it.
A copy that this release does not own is left alone, where Helm would refuse to install.
*/ -}}
{{- $crd := .Files.Get "crd.yaml" | fromYaml }}
{{- $installed := lookup $crd.apiVersion $crd.kind "" $crd.metadata.name }}
{{- $owner := dig "metadata" "annotations" dict $installed }}
{{- $ours := and (eq (get $owner "meta.helm.sh/release-name") .Release.Name) (eq (get $owner "meta.helm.sh/release-namespace") .Release.Namespace) }}
{{- if or (not $installed) $ours }}
{{- $keep := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Prune=false,Delete=false" }}
apiVersion: {{ $crd.apiVersion }}
kind: {{ $crd.kind }}
metadata:
  name: {{ $crd.metadata.name }}
  {{- include "kube-categories.metadataWith" (dict "root" . "annotations" $keep) | nindent 2 }}
spec:
  {{- toYaml $crd.spec | nindent 2 }}
{{- end }}

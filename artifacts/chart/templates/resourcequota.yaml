{{- $critical := has .Values.priorityClassName (list "system-cluster-critical" "system-node-critical") }}
{{- $enabled := dig "resourceQuota" "enabled" true .Values.AsMap }}
{{- if and $enabled $critical (ne .Release.Namespace "kube-system") }}
# Outside kube-system, GKE admits pods of these classes only where a quota names the class.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: kube-categories-critical-pods
  namespace: {{ .Release.Namespace | quote }}
  {{- include "kube-categories.metadata" . | nindent 2 }}
spec:
  hard:
    # It also counts other pods of the class in this namespace, and must never stop one.
    pods: 1G
  scopeSelector:
    matchExpressions:
      - scopeName: PriorityClass
        operator: In
        values: [{{ .Values.priorityClassName }}]
{{- end }}

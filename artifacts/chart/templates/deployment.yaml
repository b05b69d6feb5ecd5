{{- $port := include "kube-categories.port" . -}}
{{- $health := default dict .Values.health -}}
{{- $rules := and $health.categories $health.rules -}}
{{- $podAnnotations := mergeOverwrite dict (default dict .Values.podAnnotations) -}}
{{- if $rules -}}
{{- /* The server reads its rules once, so an edit must replace the pods. */ -}}
{{- $_ := set $podAnnotations "kube-categories.dev/rules-checksum" (toJson $rules | sha256sum) -}}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kube-categories
  namespace: {{ .Release.Namespace | quote }}
  {{- include "kube-categories.metadataWith" (dict "root" . "annotations" (dict "kube-categories.dev/tls-mode" .Values.tls.mode)) | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    type: RollingUpdate
    rollingUpdate:
      {{- if .Values.rollingUpdate }}
      {{- toYaml .Values.rollingUpdate | nindent 6 }}
      {{- else if .Values.hostNetwork }}
      # An extra pod would wait for ever unless a node has the port to spare.
      maxUnavailable: 1
      maxSurge: 0
      {{- else }}
      maxUnavailable: 0
      maxSurge: 1
      {{- end }}
  # Gives every node time to route to a new pod before an old one stops.
  minReadySeconds: 5
  selector:
    matchLabels:
      {{- include "kube-categories.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- mergeOverwrite dict (default dict .Values.commonLabels) (default dict .Values.podLabels) (include "kube-categories.selector" . | fromYaml) | toYaml | nindent 8 }}
      {{- with $podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "kube-categories.podSpec" . | nindent 6 }}
      terminationGracePeriodSeconds: {{ add .Values.shutdownDelaySeconds 20 }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      {{- end }}
      {{- if or .Values.dnsPolicy .Values.hostNetwork }}
      dnsPolicy: {{ .Values.dnsPolicy | default "ClusterFirstWithHostNet" }}
      {{- end }}
      containers:
        - name: apiserver
          {{- include "kube-categories.container" . | nindent 10 }}
          args:
            - --secure-port={{ $port }}
            - --tls-cert-file=/etc/kube-categories/tls/tls.crt
            - --tls-private-key-file=/etc/kube-categories/tls/tls.key
            - --shutdown-delay-duration={{ .Values.shutdownDelaySeconds }}s
            {{- with $health.categories }}
            - --health-categories={{ join "," . }}
            {{- end }}
            {{- if and $health.categories $health.labels }}
            - --health-labels={{ join "," $health.labels }}
            {{- end }}
            {{- if $rules }}
            - --health-rules=/etc/kube-categories/rules/rules.yaml
            {{- end }}
            {{- with .Values.extraArgs }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: https
              containerPort: {{ $port }}
              {{- if .Values.hostNetwork }}
              hostPort: {{ $port }}
              {{- end }}
          readinessProbe:
            httpGet:
              path: /readyz
              port: https
              scheme: HTTPS
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet:
              path: /livez
              port: https
              scheme: HTTPS
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          volumeMounts:
            - name: tls
              mountPath: /etc/kube-categories/tls
              readOnly: true
            {{- if $rules }}
            - name: rules
              mountPath: /etc/kube-categories/rules
              readOnly: true
            {{- end }}
      volumes:
        - name: tls
          secret:
            secretName: {{ include "kube-categories.secretName" . | quote }}
        {{- if $rules }}
        - name: rules
          configMap:
            name: kube-categories-rules
        {{- end }}
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "kube-categories.selector" . | nindent 14 }}
        {{- end }}
      {{- with .Values.affinity }}
      affinity:
        {{- toYaml . | nindent 8 }}
      {{- end }}

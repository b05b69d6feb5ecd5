apiVersion: apps/v1
kind: Deployment
metadata:
  name: kube-categories
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "kube-categories.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  # Gives every node time to route to a new pod before an old one stops.
  minReadySeconds: 5
  selector:
    matchLabels:
      {{- include "kube-categories.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- toYaml (merge (include "kube-categories.selector" . | fromYaml) .Values.podLabels) | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: kube-categories
      terminationGracePeriodSeconds: {{ add .Values.shutdownDelaySeconds 20 }}
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: apiserver
          image: {{ include "kube-categories.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            # Firewalls that shield nodes from the control plane leave the kubelet's port open.
            - --secure-port=10250
            - --tls-cert-file=/etc/kube-categories/tls/tls.crt
            - --tls-private-key-file=/etc/kube-categories/tls/tls.key
            - --shutdown-delay-duration={{ .Values.shutdownDelaySeconds }}s
            {{- with .Values.extraArgs }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: https
              containerPort: 10250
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
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tls
              mountPath: /etc/kube-categories/tls
              readOnly: true
      volumes:
        - name: tls
          secret:
            secretName: {{ include "kube-categories.secretName" . }}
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
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $field }}
      {{- toYaml (dict $field .) | nindent 6 }}
      {{- end }}
      {{- end }}

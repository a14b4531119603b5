{{- if not (or .Values.store.name .Values.jobs) }}
{{- fail "set store.name to a Secret that holds the postgres:// URL" }}
{{- end }}
{{- if gt (mul .Values.threads (ternary .Values.autoscaling.maxShards .Values.shards .Values.autoscaling.enabled)) 1024 }}
{{- fail "shards times threads must be at most 1024" }}
{{- end }}
{{- with .Values.world }}
{{- if and (hasSuffix ".toml" .scenario) (not (contains "/" .scenario)) (not (hasKey .files .scenario)) }}
{{- fail (print "world.scenario is " .scenario ", and world.files has no such file") }}
{{- end }}
{{- end }}
{{- if .Values.store.name }}
{{- $scheme := ternary "HTTP" "HTTPS" (empty .Values.tlsSecret) }}
{{- $authority := .Values.storeAuthority | default dict }}
{{- $extraEnvNames := list }}
{{- range .Values.extraEnv }}
{{- $extraEnvNames = append $extraEnvNames .name }}
{{- end }}
{{- $keptReplicas := "" }}
{{- if .Values.autoscaling.enabled }}
{{- $deployment := lookup "apps/v1" "Deployment" .Release.Namespace (include "orrery.name" .) }}
{{- $autoscaler := lookup "autoscaling/v2" "HorizontalPodAutoscaler" .Release.Namespace (include "orrery.name" .) }}
{{- $keptReplicas = include "orrery.keptReplicas" (dict "deployment" $deployment "autoscaler" $autoscaler "minShards" .Values.autoscaling.minShards) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "orrery.name" . }}
  labels:
    {{- include "orrery.labels" . | nindent 4 }}
  {{- if $keptReplicas }}
  annotations: { orrery/keeps-replicas: "true" }
  {{- end }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.shards }}
  {{- else if $keptReplicas }}
  replicas: {{ $keptReplicas }}
  {{- end }}
  # A new build takes over all at once, so all of its shards must be there before the last old one goes.
  strategy:
    type: RollingUpdate
    rollingUpdate: { maxSurge: 100%, maxUnavailable: 0 }
  selector:
    matchLabels:
      {{- include "orrery.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "orrery.selector" . | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      {{- include "orrery.pod" . | nindent 6 }}
      # This covers the preStop sleep and then the drain, which gives up after 25 s.
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "orrery.selector" . | nindent 14 }}
      containers:
        - name: shard
          {{- include "orrery.container" . | nindent 10 }}
          args:
            - serve
            - {{ include "orrery.literal" .Values.world.scenario }}
            - --upgrade
            - --threads={{ .Values.threads }}
            {{- with .Values.world.map }}
            - {{ include "orrery.literal" (print "--map=" .) }}
            {{- end }}
            {{- include "orrery.settings" (list "" .Values.world.set) | indent 12 }}
            {{- range .Values.extraArgs }}
            - {{ toJson . }}
            {{- end }}
          env:
            - { name: ORRERY_LISTEN, value: "{{ .Values.listenAddress }}:7700" }
            - { name: ORRERY_PEER_LISTEN, value: "{{ .Values.listenAddress }}:7701" }
            - { name: ORRERY_METRICS_LISTEN, value: "{{ .Values.listenAddress }}:7702" }
            - { name: ORRERY_PEER_ADVERTISE, valueFrom: { fieldRef: { fieldPath: status.podIP } } }
            - { name: ORRERY_LOG_FORMAT, value: {{ .Values.logFormat }} }
            - { name: ORRERY_STORED_SECRET, value: "true" }
            {{- range $name, $from := dict "STORE" .Values.store "SECRET" .Values.tokenSecret "SECOND_SECRET" .Values.secondTokenSecret "PEER_SECRET" .Values.peerSecret }}
            {{- if $from.name }}
            - { name: ORRERY_{{ $name }}, valueFrom: { secretKeyRef: {{ toJson $from }} } }
            {{- end }}
            {{- end }}
            {{- if not (has "PGSSLMODE" $extraEnvNames) }}
            # The password and the stored secrets cross this link. An `sslmode` in the URL overrides it.
            - { name: PGSSLMODE, value: verify-full }
            {{- end }}
            {{- if $authority.name }}
            - { name: PGSSLROOTCERT, value: /store-authority/ca.crt }
            {{- end }}
            {{- if .Values.tlsSecret }}
            - { name: ORRERY_TLS_CERT, value: /tls/tls.crt }
            - { name: ORRERY_TLS_KEY, value: /tls/tls.key }
            {{- end }}
            {{- with .Values.tracing.endpoint }}
            - { name: OTEL_EXPORTER_OTLP_ENDPOINT, value: {{ toJson . }} }
            - { name: OTEL_SERVICE_NAME, value: {{ include "orrery.name" $ }} }
            - { name: OTEL_TRACES_SAMPLER, value: traceidratio }
            - { name: OTEL_TRACES_SAMPLER_ARG, value: {{ quote $.Values.tracing.sample }} }
            {{- end }}
            {{- range .Values.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - { name: http, containerPort: 7700, protocol: TCP }
            - { name: quic, containerPort: 7700, protocol: UDP }
            - { name: peers, containerPort: 7701, protocol: UDP }
            - { name: metrics, containerPort: 7702, protocol: TCP }
          # Proxies learn that a pod is going only after it has begun to, so it serves on until they have.
          # New shards hold requests through this wait in an upgrade, so it must stay well below their 15 s.
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
          # The port opens once the content is read and checked, which takes long in a large galaxy.
          startupProbe:
            httpGet: { path: /healthz, port: http, scheme: {{ $scheme }} }
            periodSeconds: 1
            failureThreshold: 600
          # New pods become ready together, so the old ones go together and none is left with the whole galaxy.
          readinessProbe:
            httpGet: { path: /readyz/rollout, port: http, scheme: {{ $scheme }} }
            periodSeconds: 1
            timeoutSeconds: 2
            failureThreshold: 5
          # It does not ask the store: a restart would not bring that back.
          livenessProbe:
            httpGet: { path: /healthz, port: http, scheme: {{ $scheme }} }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{ toJson .Values.resources }}
          volumeMounts:
            {{- include "orrery.mounts" . | indent 12 }}
            {{- if .Values.tlsSecret }}
            - { name: tls, mountPath: /tls, readOnly: true }
            {{- end }}
            {{- if $authority.name }}
            - { name: store-authority, mountPath: /store-authority, readOnly: true }
            {{- end }}
      volumes:
        {{- include "orrery.volumes" . | indent 8 }}
        {{- with .Values.tlsSecret }}
        - {{ include "orrery.volume" (dict "name" "tls" "secret" (dict "secretName" .)) }}
        {{- end }}
        {{- if $authority.name }}
        {{- $item := dict "key" ($authority.key | default "ca.crt") "path" "ca.crt" }}
        - {{ include "orrery.volume" (dict "name" "store-authority" "secret" (dict "secretName" $authority.name "items" (list $item))) }}
        {{- end }}
{{- end }}

{{- if .Values.store.name }}
{{- $own := printf "job=%q,namespace=%q" (include "orrery.name" .) .Release.Namespace }}
{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "orrery.name" . }}
  labels:
    {{- include "orrery.labels" . | nindent 4 }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "orrery.instance" . | nindent 6 }}
      app.kubernetes.io/component: metrics
  endpoints:
    - port: metrics
      path: /metrics
      interval: {{ .Values.monitoring.interval | quote }}
      # The job would otherwise be named for the metrics Service, and the alerts would not find it.
      relabelings:
        - { action: replace, targetLabel: job, replacement: {{ include "orrery.name" . | quote }} }
{{- end }}
{{- if .Values.monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "orrery.name" . }}
  labels:
    {{- include "orrery.labels" . | nindent 4 }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- $galaxy := print .Release.Namespace "/" .Release.Name }}
  {{- $rules := .Files.Get "files/alerts.yaml" }}
  {{- $rules = replace `job="orrery"` $own $rules }}
  {{- $rules = replace `galaxy="orrery"` (printf "galaxy=%q" $galaxy) $rules }}
  {{- $rules = replace "galaxy: orrery" (print "galaxy: " $galaxy) $rules }}
  {{- $rules = replace "/ 1e9 > 10" (print "/ 1e9 > " (.Values.monitoring.maxEventLogGigabytes | default 10)) $rules }}
  {{- $rules | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "orrery.name" . }}-dashboard
  labels:
    {{- include "orrery.labels" . | nindent 4 }}
    grafana_dashboard: "1"
data:
  orrery.json: {{ .Files.Get "files/dashboard.json" | toJson }}
{{- end }}
{{- end }}

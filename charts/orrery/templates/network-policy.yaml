{{- if and .Values.store.name .Values.networkPolicy.enabled }}
{{- $shards := dict "podSelector" (dict "matchLabels" (include "orrery.selector" . | fromYaml)) | toJson }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "orrery.name" . }}
  labels:
    {{- include "orrery.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "orrery.selector" . | nindent 6 }}
  policyTypes: [Ingress{{ if .Values.networkPolicy.egress }}, Egress{{ end }}]
  ingress:
    - ports: [{ port: 7701, protocol: UDP }]
      from: [{{ $shards }}]
    - ports: [{ port: 7700, protocol: TCP }, { port: 7700, protocol: UDP }]
      {{- with .Values.networkPolicy.clients }}
      from: {{ toJson . }}
      {{- end }}
    - ports: [{ port: 7702, protocol: TCP }]
      {{- with .Values.networkPolicy.scrapers | default .Values.networkPolicy.clients }}
      from: {{ toJson . }}
      {{- end }}
  {{- with .Values.networkPolicy.egress }}
  egress:
    - ports: [{ port: 7701, protocol: UDP }]
      to: [{{ $shards }}]
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    {{- range . }}
    - {{ toJson . }}
    {{- end }}
  {{- end }}
{{- end }}

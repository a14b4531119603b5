{{- if .Values.store.name }}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "orrery.name" . }}
  labels:
    {{- include "orrery.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "orrery.selector" . | nindent 4 }}
  ports:
    - { name: http, port: {{ .Values.service.port }}, targetPort: http, protocol: TCP }
    - { name: quic, port: {{ .Values.service.port }}, targetPort: quic, protocol: UDP }
---
# Metrics need no token, so they have a Service of their own that never leaves the cluster.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "orrery.name" . }}-metrics
  labels:
    {{- include "orrery.labels" . | nindent 4 }}
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  # A shard that is not ready has the most to tell.
  publishNotReadyAddresses: true
  selector:
    {{- include "orrery.selector" . | nindent 4 }}
  ports:
    - { name: metrics, port: 7702, targetPort: metrics, protocol: TCP }
{{- end }}

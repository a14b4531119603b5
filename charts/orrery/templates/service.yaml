{{- if .Values.store.name }}
{{- if not (or (eq .Values.service.type "ClusterIP") .Values.tlsSecret .Values.service.behindTlsProxy) }}
{{- fail (print "service.type is " .Values.service.type ", so tokens would cross the network in plain text; set tlsSecret, or service.behindTlsProxy=true if something in front of the Service ends TLS") }}
{{- end }}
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

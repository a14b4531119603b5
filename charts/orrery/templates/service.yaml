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
{{- end }}

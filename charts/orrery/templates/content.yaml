{{- if .Values.world.files }}
{{- if gt (len (join "" (values .Values.world.files))) 1000000 }}
{{- fail "world.files holds more than the 1 MB of a ConfigMap; put large files in world.volume" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "orrery.content" . }}
  labels:
    {{- include "orrery.labels" . | nindent 4 }}
immutable: true
data: {{ toJson .Values.world.files }}
{{- end }}

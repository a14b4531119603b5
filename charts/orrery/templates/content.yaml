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
    app.kubernetes.io/component: content
  # Old pods need their files for as long as they run, and Helm never deletes a hook that it has stopped making.
  # `helm.sh/resource-policy: keep` would do that too, but makes `helm rollback` fail in many versions of Helm.
  annotations:
    helm.sh/hook: pre-install,pre-upgrade,pre-rollback
    helm.sh/hook-delete-policy: before-hook-creation
immutable: true
data: {{ toJson .Values.world.files }}
{{- end }}

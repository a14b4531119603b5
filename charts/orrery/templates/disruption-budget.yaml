{{- if and .Values.store.name .Values.disruptionBudget.enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "orrery.name" . }}
  labels:
    {{- include "orrery.labels" . | nindent 4 }}
spec:
  maxUnavailable: {{ toJson .Values.disruptionBudget.maxUnavailable }}
  selector:
    matchLabels:
      {{- include "orrery.selector" . | nindent 6 }}
{{- end }}

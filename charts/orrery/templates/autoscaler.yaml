{{- if and .Values.store.name .Values.autoscaling.enabled }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ include "orrery.name" . }}
  labels:
    {{- include "orrery.labels" . | nindent 4 }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ include "orrery.name" . }} }
  minReplicas: {{ .Values.autoscaling.minShards }}
  maxReplicas: {{ .Values.autoscaling.maxShards }}
  metrics:
    - type: Pods
      pods:
        metric: { name: orrery_tick_load }
        target: { type: AverageValue, averageValue: {{ mulf .Values.autoscaling.tickLoad 1000 | int }}m }
  # One shard at a time: each change moves partitions, and a drain disconnects that shard's clients.
  behavior:
    scaleUp:
      stabilizationWindowSeconds: 60
      policies: [{ type: Pods, value: 1, periodSeconds: 60 }]
    scaleDown:
      stabilizationWindowSeconds: 600
      policies: [{ type: Pods, value: 1, periodSeconds: 300 }]
{{- end }}

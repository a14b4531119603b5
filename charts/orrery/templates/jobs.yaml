{{- range $name, $job := .Values.jobs }}
{{- $pod := include "orrery.jobPod" (list $ $job) }}
{{- $parallelism := $job.parallelism | default $job.parts }}
{{- $rounds := divf $job.parts $parallelism | ceil }}
---
apiVersion: batch/v1
kind: Job
metadata:
  # A Job cannot be changed, so another one gets another name.
  name: {{ include "orrery.name" $ }}-{{ $name }}-{{ print $pod (list $job.parts $job.activeDeadlineSeconds) | sha256sum | trunc 6 }}
  labels:
    {{- include "orrery.labels" $ | nindent 4 }}
spec:
  completionMode: Indexed
  completions: {{ $job.parts }}
  parallelism: {{ $parallelism }}
  # A brain that never returns would hold its pod for ever.
  activeDeadlineSeconds: {{ $job.activeDeadlineSeconds | default (mul $rounds 86400) | int64 }}
  podFailurePolicy:
    rules:
      # Bad input, or a failed audit or brain, would come out the same again.
      - { action: FailJob, onExitCodes: { operator: In, values: [1, 2] } }
      - { action: Ignore, onPodConditions: [{ type: DisruptionTarget, status: "True" }] }
  template:
    metadata:
      labels:
        {{- include "orrery.instance" $ | nindent 8 }}
        app.kubernetes.io/component: job
    spec:
      {{- $pod | nindent 6 }}
{{- end }}

{{- define "orrery.jobPod" -}}
{{- $chart := first . }}
{{- $job := last . -}}
{{ include "orrery.pod" $chart }}
restartPolicy: Never
containers:
  - name: job
    {{- include "orrery.container" $chart | nindent 4 }}
    args:
      {{- range $job.args }}
      - {{ include "orrery.literal" . }}
      {{- end }}
      - --out=/out
      - --index=$(JOB_COMPLETION_INDEX)
      - --of={{ $job.parts }}
    resources: {{ $job.resources | default $chart.Values.resources | toJson }}
    volumeMounts:
      - { name: out, mountPath: /out }
      {{- include "orrery.mounts" $chart | indent 6 }}
volumes:
  - {{ merge (dict "name" "out") $job.volume | toJson }}
  {{- include "orrery.volumes" $chart | indent 2 }}
{{- end }}

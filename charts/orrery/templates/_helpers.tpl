{{/*
`helm upgrade --reuse-values` takes its defaults from the chart that is installed. So a value that an
earlier release lacked may be missing, and its template must have a default too.
*/}}

{{/* Short enough for a job's name, a hash and an index to follow. */}}
{{- define "orrery.name" -}}
{{- $name := ternary .Release.Name (printf "%s-orrery" .Release.Name) (contains "orrery" .Release.Name) -}}
{{- if gt (len $name) 30 -}}
{{ $name | trunc 23 | trimSuffix "-" }}-{{ sha256sum $name | trunc 6 }}
{{- else -}}
{{ $name }}
{{- end -}}
{{- end }}

{{- define "orrery.instance" -}}
app.kubernetes.io/name: orrery
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "orrery.selector" -}}
{{ include "orrery.instance" . }}
app.kubernetes.io/component: shard
{{- end }}

{{- define "orrery.labels" -}}
{{ include "orrery.instance" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end }}

{{/* Other files get another name, so that shards are replaced and never see a file change. */}}
{{- define "orrery.content" -}}
{{ include "orrery.name" . }}-content-{{ toJson .Values.world.files | sha256sum | trunc 8 }}
{{- end }}

{{/*
The `replicas` to write under autoscaling, or nothing. Takes the live `deployment` and `autoscaler`, and `minShards`.

If Helm stops writing a field that it wrote before, Kubernetes resets it, here to one pod. So Helm goes on
writing the live number. Only server-side apply lets it stop, once the autoscaler has come to own the field.
*/}}
{{- define "orrery.keptReplicas" -}}
{{- if .deployment -}}
{{- $isServerSide := false -}}
{{- $hasBeenScaled := false -}}
{{- range .deployment.metadata.managedFields -}}
{{- if and (hasPrefix "helm" .manager) (eq .operation "Apply") }}{{ $isServerSide = true }}{{ end -}}
{{- if eq (dig "subresource" "" .) "scale" }}{{ $hasBeenScaled = true }}{{ end -}}
{{- end -}}
{{- $wasWritten := or (not .autoscaler) (dig "metadata" "annotations" "orrery/keeps-replicas" "" .deployment) -}}
{{- if and $wasWritten (not (and $isServerSide $hasBeenScaled)) -}}
{{ max .deployment.spec.replicas .minShards }}
{{- end -}}
{{- end -}}
{{- end }}

{{/* Kubernetes would expand $(NAME) in it. */}}
{{- define "orrery.literal" -}}
{{ ternary . (toJson .) (kindIs "string" .) | replace "$" "$$" | toJson }}
{{- end }}

{{/* A value as inline TOML. */}}
{{- define "orrery.toml" -}}
{{- $parts := list -}}
{{- if kindIs "map" . -}}
{{- range $key, $value := . }}{{ $parts = append $parts (print (toJson $key) "=" (include "orrery.toml" $value)) }}{{ end -}}
{{ print "{" (join "," $parts) "}" }}
{{- else if kindIs "slice" . -}}
{{- range . }}{{ $parts = append $parts (include "orrery.toml" .) }}{{ end -}}
[{{ join "," $parts }}]
{{- else -}}
{{ toJson . }}
{{- end -}}
{{- end }}

{{/* Takes a prefix and a table. Nested tables become dotted keys. */}}
{{- define "orrery.settings" -}}
{{- $prefix := first . -}}
{{- range $key, $value := last . -}}
{{- if and (kindIs "map" $value) $value -}}
{{- include "orrery.settings" (list (print $prefix $key ".") $value) -}}
{{- else if not (kindIs "invalid" $value) }}
- {{ include "orrery.literal" (print "--set=" $prefix $key "=" (ternary $value (include "orrery.toml" $value) (kindIs "string" $value))) }}
{{- end -}}
{{- end -}}
{{- end }}

{{- define "orrery.pod" -}}
automountServiceAccountToken: false
# A Service called orrery would add ORRERY_* variables.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile: { type: RuntimeDefault }
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
affinity: {{ toJson .Values.affinity }}
{{- end }}

{{- define "orrery.container" -}}
{{- $repository := required "set image.repository to where you pushed the image" .Values.image.repository -}}
{{- $tag := .Values.image.tag | default .Chart.AppVersion -}}
image: {{ printf "%s:%s" $repository (ternary $tag (toJson $tag) (kindIs "string" $tag)) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
workingDir: {{ if .Values.world.files }}/content{{ else }}/{{ end }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}

{{- define "orrery.mounts" -}}
{{- if .Values.world.files }}
- { name: content, mountPath: /content, readOnly: true }
{{- end }}
{{- if .Values.world.volume }}
- { name: data, mountPath: /data, readOnly: true }
{{- end }}
{{- range .Values.extraVolumeMounts }}
- {{ toJson . }}
{{- end }}
{{- end }}

{{/* Anyone could read a mounted Secret by default. Its files belong to root and to `fsGroup`, so 0440 is the least that works. */}}
{{- define "orrery.volume" -}}
{{- $volume := deepCopy . -}}
{{- range $source := list $volume.secret $volume.projected -}}
{{- if and $source (not (hasKey $source "defaultMode")) }}{{ $_ := set $source "defaultMode" 0440 }}{{ end -}}
{{- end -}}
{{ toJson $volume }}
{{- end }}

{{- define "orrery.volumes" -}}
{{- if .Values.world.files }}
- { name: content, configMap: { name: {{ include "orrery.content" . }} } }
{{- end }}
{{- with .Values.world.volume }}
- {{ include "orrery.volume" (merge (dict "name" "data") .) }}
{{- end }}
{{- range .Values.extraVolumes }}
- {{ include "orrery.volume" . }}
{{- end }}
{{- end }}

{{- $monitoring := .Values.monitoring }}
{{- if $monitoring.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
{{ include "stream-norm.metadata" (dict "root" . "labels" $monitoring.labels) }}
spec:
  selector:
    matchLabels:
      {{- include "stream-norm.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - {port: http, path: /metrics, interval: {{ $monitoring.interval }}}
{{- if $monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "stream-norm.metadata" (dict "root" . "labels" $monitoring.labels) }}
spec:
  {{- /* The operator names the job after the PodMonitor. */}}
  {{- $job := printf `job="%s/%s"` .Release.Namespace (include "stream-norm.name" .) }}
  {{- .Files.Get "files/alerts.yaml" | replace `job="stream-norm"` $job | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- end }}
{{- if $monitoring.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
{{ include "stream-norm.metadata" (dict "root" . "suffix" "-dashboard" "labels" $monitoring.dashboard.labels) }}
data:
  stream-norm.json: |
    {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}

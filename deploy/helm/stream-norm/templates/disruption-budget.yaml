{{- if .Values.disruptionBudget.enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "stream-norm.metadata" (dict "root" .) }}
spec:
  maxUnavailable: {{ .Values.disruptionBudget.maxUnavailable }}
  # Pods are not ready while Kafka is away, and that must not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "stream-norm.selector" . | nindent 6 }}
{{- end }}

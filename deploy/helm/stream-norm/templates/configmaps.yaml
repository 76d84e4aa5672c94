apiVersion: v1
kind: ConfigMap
{{ include "stream-norm.metadata" (dict "root" .) }}
data:
  settings.toml: |
    {{- include "stream-norm.settings" . | trim | nindent 4 }}
{{- with .Values.lexicon.content }}
---
apiVersion: v1
kind: ConfigMap
{{ include "stream-norm.metadata" (dict "root" $ "suffix" "-lexicon") }}
data:
  {{ quote $.Values.lexicon.key }}: {{ quote . }}
{{- end }}

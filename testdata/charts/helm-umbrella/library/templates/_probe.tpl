{{- define "library.liveness" -}}
livenessProbe:
  {{- toYaml .probe | nindent 2 }}
{{- end }}

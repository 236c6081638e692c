global:
  region: local
orders:
  env:
    STOCK_URL: "http://stock:{{ .Values.port }}"
  liveness:
    exec:
      command:
        [curl, -f, "http://stock:8080/health"]
reports:
  enabled: false

resources:
  - api.yaml
  - stock.yaml
configMapGenerator:
  - name: settings
    literals: [LOG=info, MODE=safe]

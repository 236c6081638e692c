apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  replicas: 3
  selector: {matchLabels: {a: b}}
  template:
    metadata: {labels: {a: b}}
    spec:
      containers:
      - name: app
        image: app
        ports: [{containerPort: 8000}]
        env: [{name: DATABASE_URL, value: "postgres://db/x"}, {name: REDIS_URL, value: "redis://cache"}]
        livenessProbe: {httpGet: {path: /health, port: 8000}}

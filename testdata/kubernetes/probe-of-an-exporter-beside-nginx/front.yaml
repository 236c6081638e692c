apiVersion: v1
kind: ConfigMap
metadata:
  name: front
data:
  default.conf: |
    server {
      listen 8080;
      location / { proxy_pass http://stock:9000; }
    }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: front
spec:
  template:
    spec:
      containers:
        - name: front
          image: nginx:1.27
          volumeMounts: [{name: conf, mountPath: /etc/nginx/conf.d}]
        - name: metrics
          image: bitnami/nginx-exporter:1.3.0
          ports: [{name: metrics, containerPort: 9113}]
          livenessProbe:
            httpGet: {path: /metrics, port: metrics}
      volumes: [{name: conf, configMap: {name: front}}]

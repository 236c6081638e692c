apiVersion: v1
kind: ConfigMap
metadata:
  name: edge
data:
  default.conf: |
    server {
      listen 8080;
      location / {
        proxy_pass http://shop;
      }
    }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: edge
spec:
  template:
    spec:
      containers:
        - name: nginx
          image: nginx:1.27
          volumeMounts:
            - {name: conf, mountPath: /etc/nginx/conf.d}
        - name: metrics
          image: bitnami/nginx-exporter:1
          ports:
            - {name: metrics, containerPort: 9113}
          livenessProbe:
            httpGet: {path: /metrics, port: metrics}
      volumes:
        - name: conf
          configMap: {name: edge}

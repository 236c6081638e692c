apiVersion: v1
kind: ConfigMap
metadata:
  name: edge
data:
  default.conf: |
    server {
      listen 80;
      location /cart/ { proxy_pass http://localhost:3500/v1.0/invoke/cart/method/; }
      location /tax/ { proxy_pass http://localhost:3500/v1.0/invoke/tax/method/; }
    }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: edge
spec:
  replicas: 1
  selector:
    matchLabels: {app: edge}
  template:
    metadata:
      labels: {app: edge}
      annotations: {dapr.io/enabled: "true", dapr.io/app-id: edge}
    spec:
      containers:
        - name: edge
          image: nginx:1.27
          volumeMounts:
            - {name: conf, mountPath: /etc/nginx/conf.d}
      volumes:
        - name: conf
          configMap: {name: edge}

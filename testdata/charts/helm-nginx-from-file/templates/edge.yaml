apiVersion: v1
kind: ConfigMap
metadata:
  name: edge
data:
  default.conf: |
    {{- tpl (.Files.Get "files/nginx.conf") . | nindent 4 }}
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
            - {name: config, mountPath: /etc/nginx/conf.d}
      volumes:
        - name: config
          configMap: {name: edge}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  template:
    spec:
      containers:
        - name: api
          image: backend
          envFrom:
            - configMapRef: {name: settings}
          env:
            - {name: STOCK_HOST, value: "stock:8080"}
            - {name: STOCK_URL, value: "http://$(STOCK_HOST)"}
            - {name: DEBUG, value: "1"}
          livenessProbe:
            httpGet: {path: /health, port: 8000}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: api
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}
  maxReplicas: 9

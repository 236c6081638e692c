apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
spec:
  template:
    spec:
      containers:
        - name: app
          image: registry.example.com/app:1.4.0
          livenessProbe:
            httpGet:
              path: /actuator/health/liveness
              port: 8080

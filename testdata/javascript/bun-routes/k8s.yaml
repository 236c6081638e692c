apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
spec:
  template:
    spec:
      containers:
        - name: api
          image: api
          livenessProbe: {httpGet: {path: /health, port: 3000}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: deep}
spec:
  template:
    spec:
      containers:
        - name: deep
          image: api
          livenessProbe: {httpGet: {path: /ready, port: 3000}}

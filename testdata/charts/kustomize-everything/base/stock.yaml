apiVersion: apps/v1
kind: Deployment
metadata:
  name: stock
spec:
  replicas: 1
  template:
    metadata:
      labels: {app: stock}
    spec:
      containers:
        - {name: stock, image: example/stock}
---
apiVersion: v1
kind: Service
metadata:
  name: stock
spec:
  selector: {app: stock}
  ports:
    - port: 8080
---
apiVersion: batch/v1
kind: Job
metadata:
  name: sample-data
spec:
  template:
    spec:
      containers:
        - {name: load, image: example/sample-data}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: search
spec:
  replicas: 1
  selector:
    matchLabels: {app: search}
  template:
    metadata:
      labels: {app: search}
    spec:
      containers:
        - name: search
          image: example/search:1.0
---
apiVersion: v1
kind: Service
metadata:
  name: search
spec:
  selector: {app: search}
  ports:
    - {name: http, port: 80}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: home
spec:
  replicas: 1
  selector:
    matchLabels: {app: home}
  template:
    metadata:
      labels: {app: home}
    spec:
      containers:
        - name: home
          image: example/home:1.0
---
apiVersion: v1
kind: Service
metadata:
  name: home
spec:
  selector: {app: home}
  ports:
    - {name: http, port: 80}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: stock
spec:
  replicas: 2
  selector:
    matchLabels: {app: stock}
  template:
    metadata:
      labels: {app: stock}
    spec:
      containers:
        - name: stock
          image: example/stock:1.0
---
apiVersion: v1
kind: Service
metadata:
  name: stock
spec:
  selector: {app: stock}
  ports:
    - {name: http, port: 80}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: prices
spec:
  replicas: 2
  selector:
    matchLabels: {app: prices}
  template:
    metadata:
      labels: {app: prices}
    spec:
      containers:
        - name: prices
          image: example/prices:1.0
---
apiVersion: v1
kind: Service
metadata:
  name: prices
spec:
  selector: {app: prices}
  ports:
    - {name: http, port: 80}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ratings
spec:
  replicas: 2
  selector:
    matchLabels: {app: ratings}
  template:
    metadata:
      labels: {app: ratings}
    spec:
      containers:
        - name: ratings
          image: example/ratings:1.0
---
apiVersion: v1
kind: Service
metadata:
  name: ratings
spec:
  selector: {app: ratings}
  ports:
    - {name: http, port: 80}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: users
spec:
  replicas: 2
  selector:
    matchLabels: {app: users}
  template:
    metadata:
      labels: {app: users}
    spec:
      containers:
        - name: users
          image: example/users:1.0
---
apiVersion: v1
kind: Service
metadata:
  name: users
spec:
  selector: {app: users}
  ports:
    - {name: http, port: 80}

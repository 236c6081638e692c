apiVersion: apps/v1
kind: Deployment
metadata:
  name: basket
spec:
  replicas: 1
  selector:
    matchLabels: {app: basket}
  template:
    metadata:
      labels: {app: basket}
      annotations: {dapr.io/enabled: "true", dapr.io/app-id: cart}
    spec:
      containers:
        - name: basket
          image: example/basket:1.0
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tax
spec:
  replicas: 1
  selector:
    matchLabels: {app: tax}
  template:
    metadata:
      labels: {app: tax}
      annotations: {dapr.io/enabled: "true", dapr.io/app-id: tax}
    spec:
      containers:
        - name: tax
          image: example/tax:1.0

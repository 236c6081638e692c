apiVersion: apps/v1
kind: Deployment
metadata:
  name: books
spec:
  replicas: 1
  selector:
    matchLabels: {app: books}
  template:
    metadata:
      labels: {app: books}
    spec:
      containers:
        - name: books
          image: example/books:1.0
---
apiVersion: v1
kind: Service
metadata:
  name: books
  annotations:
    retry.linkerd.io/http: 5xx
spec:
  selector: {app: books}
  ports:
    - {name: http, port: 80}
---
apiVersion: linkerd.io/v1alpha2
kind: ServiceProfile
metadata:
  name: books.default.svc.cluster.local
spec:
  retryBudget: {retryRatio: 0.1, minRetriesPerSecond: 1, ttl: 5s}
  routes:
    - name: list
      condition: {method: GET, pathRegex: /books}
      isRetryable: true

apiVersion: apps/v1
kind: Deployment
metadata:
  name: authors
spec:
  replicas: 3
  selector:
    matchLabels: {app: authors}
  template:
    metadata:
      labels: {app: authors}
    spec:
      containers:
        - name: authors
          image: example/authors:1.0
---
apiVersion: v1
kind: Service
metadata:
  name: authors
  annotations:
    retry.linkerd.io/http: 5xx
    retry.linkerd.io/limit: "4"
spec:
  selector: {app: authors}
  ports:
    - {name: http, port: 80}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: authors-search
  annotations:
    retry.linkerd.io/http: gateway-error
spec:
  parentRefs:
    - {group: core, kind: Service, name: authors}
  rules:
    - matches:
        - path: {value: /authors/search}
---
apiVersion: policy.linkerd.io/v1beta3
kind: Server
metadata:
  name: authors
spec:
  podSelector:
    matchLabels: {app: authors}
  port: http
---
apiVersion: policy.linkerd.io/v1alpha1
kind: HTTPLocalRateLimitPolicy
metadata:
  name: authors-limit
spec:
  targetRef: {group: policy.linkerd.io, kind: Server, name: authors}
  total: {requestsPerSecond: 100}

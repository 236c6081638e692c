apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  name: retry
spec:
  retry:
    attempts: 4
    initialInterval: 100ms
    status: ["503"]
    retryNonIdempotentMethod: true
---
apiVersion: traefik.io/v1alpha1
kind: IngressRoute
metadata:
  name: shop
spec:
  routes:
    - match: Host(`shop.example.com`) && PathPrefix(`/orders`)
      kind: Rule
      middlewares:
        - name: retry
      services:
        - {name: orders, port: 80}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: docs
  annotations:
    traefik.ingress.kubernetes.io/router.middlewares: default-retry@kubernetescrd
spec:
  ingressClassName: traefik
  defaultBackend:
    service:
      name: docs
      port: {number: 80}

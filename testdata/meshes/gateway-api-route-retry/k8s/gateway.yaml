apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: public
spec:
  gatewayClassName: eg
  listeners:
    - {name: http, protocol: HTTP, port: 80}
---
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: BackendTrafficPolicy
metadata:
  name: everything
spec:
  targetRefs:
    - {group: gateway.networking.k8s.io, kind: Gateway, name: public}
  retry:
    numRetries: 1
    retryOn:
      triggers: [reset]
      httpStatusCodes: [500]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: site
spec:
  parentRefs:
    - name: public
  rules:
    - backendRefs:
        - {name: home, port: 80}
    - matches:
        - path: {type: PathPrefix, value: /search}
      retry:
        attempts: 4
        codes: [500, 503]
      timeouts:
        request: 3s
        backendRequest: 2s
      backendRefs:
        - {name: search, port: 80}

apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: public
  annotations:
    nginx.ingress.kubernetes.io/proxy-read-timeout: 120s
    nginx.ingress.kubernetes.io/retry-non-idempotent: "true"
    nginx.ingress.kubernetes.io/limit-rps: "10"
spec:
  ingressClassName: nginx
  rules:
    - http:
        paths:
          - path: /public
            pathType: Prefix
            backend:
              service:
                name: api
                port: {number: 80}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: partners
  annotations:
    nginx.ingress.kubernetes.io/proxy-send-timeout: "30"
spec:
  ingressClassName: alb
  rules:
    - http:
        paths:
          - path: /partners
            pathType: Prefix
            backend:
              service:
                name: api
                port: {number: 80}

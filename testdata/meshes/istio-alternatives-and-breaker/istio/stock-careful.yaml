apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  name: stock-careful
spec:
  hosts: [stock]
  http:
    - match:
        - method: {regex: POST|PATCH}
      retries: {attempts: 0}
      route:
        - destination: {host: stock}
    - retries: {attempts: 4, retryOn: 5xx}
      route:
        - destination: {host: stock}

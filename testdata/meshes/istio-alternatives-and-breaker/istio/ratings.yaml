apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  name: ratings
spec:
  hosts: [ratings.default]
  http:
    - retries: {attempts: 3, retryOn: 5xx}
      route:
        - destination: {host: ratings.default}

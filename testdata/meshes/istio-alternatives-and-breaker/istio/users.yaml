apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  name: users
spec:
  hosts: [users]
  http:
    - retries: {retryOn: 5xx}
      route:
        - destination: {host: users}

apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  name: stock-light
spec:
  hosts: [stock]
  http:
    - match:
        - method: {exact: GET}
      retries: {attempts: 1, retryOn: "503"}
      route:
        - destination: {host: stock}

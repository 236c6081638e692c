apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  name: prices
spec:
  hosts: [prices]
  http:
    - match:
        - method: {exact: GET}
      retries: {attempts: 5, retryOn: 5xx}
      route:
        - destination: {host: prices}
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata:
  name: prices
spec:
  host: prices
  trafficPolicy:
    retryBudget: {percent: 10}
    outlierDetection:
      consecutive5xxErrors: 2
      maxEjectionPercent: 100

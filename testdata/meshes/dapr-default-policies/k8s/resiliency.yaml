apiVersion: dapr.io/v1alpha1
kind: Resiliency
metadata:
  name: defaults
spec:
  policies:
    timeouts:
      quick: 2s
    retries:
      DefaultAppRetryPolicy:
        policy: exponential
        maxRetries: 9
    circuitBreakers:
      DefaultCircuitBreakerPolicy:
        timeout: 30s
  targets:
    apps:
      tax:
        timeout: quick

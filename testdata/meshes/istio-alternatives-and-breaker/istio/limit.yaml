apiVersion: networking.istio.io/v1alpha3
kind: EnvoyFilter
metadata:
  name: users-limit
spec:
  workloadSelector:
    labels: {app: users}
  configPatches:
    - applyTo: HTTP_FILTER
      patch:
        operation: INSERT_BEFORE
        value:
          name: envoy.filters.http.local_ratelimit
          typed_config:
            "@type": type.googleapis.com/envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit
            stat_prefix: users
            token_bucket: {max_tokens: 10, fill_interval: 1s}
            filter_enabled: {default_value: {numerator: 100}}
            filter_enforced: {default_value: {numerator: 100}}

spring.cloud.gateway:
  routes:
    - id: orders
      uri: http://orders:9000
      predicates:
        - Path=/api/orders/**
      filters:
        - StripPrefix=1
        - Retry=2,TOO_MANY_REQUESTS,POST
      metadata:
        response-timeout: 2000

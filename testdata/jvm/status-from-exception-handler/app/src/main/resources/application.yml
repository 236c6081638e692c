spring.cloud.gateway.routes:
  - uri: http://api:8080
    predicates: ["Path=/**"]
    filters: ["Retry=2"]

resilience4j.timelimiter.instances.slow.timeout-duration: 2s
spring.cloud.loadbalancer.retry.max-retries-on-same-service-instance: 1

rates.url: http://rates:9000
rates.tries: 4
resilience4j.retry.instances.stock:
  max-attempts: 2

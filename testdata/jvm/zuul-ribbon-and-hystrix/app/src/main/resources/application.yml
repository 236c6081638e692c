zuul:
  routes:
    orders:
      path: /orders/**
      retryable: true
    stock: /stock/**
ribbon:
  ReadTimeout: 2000
  MaxAutoRetries: 1
  MaxAutoRetriesNextServer: 2
hystrix.command.default.execution.isolation.thread.timeoutInMilliseconds: 5000

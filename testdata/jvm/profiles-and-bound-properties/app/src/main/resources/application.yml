clients:
  rates:
    url: http://localhost:9000
    timeout: 2s
mail.host: localhost
---
spring.config.activate.on-profile: docker
clients.rates.url: http://${RATES_HOST:rates}:9000
---
spring.config.activate.on-profile: staging
clients.rates.url: http://staging:9000

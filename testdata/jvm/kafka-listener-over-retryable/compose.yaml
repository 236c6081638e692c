services:
  app:
    build: ./app
    ports: ["8080:8080"]
  payments:
    image: example/payments:1.4
  broker:
    image: example/broker:1.4

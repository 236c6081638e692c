services:
  app:
    build: app
    environment:
      CUSTOMCONNSTR_Orders: "Host=db;Database=orders"
  db:
    image: postgres:16
  cache:
    image: redis:7
  broker:
    image: rabbitmq:4
  legacy:
    image: example/legacy:1.0

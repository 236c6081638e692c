services:
  app:
    build: app
  payments:
    image: example/payments:1.0
  stock:
    image: example/stock:1.0

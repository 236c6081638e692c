services:
  app:
    build: ./app
  stock:
    image: example/stock:1.4
  prices:
    image: example/prices:1.4
  taxes:
    image: example/taxes:1.4

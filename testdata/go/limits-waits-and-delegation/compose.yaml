services:
  app:
    build: ./app
  stock:
    image: example/stock:1.4
  prices:
    image: example/prices:1.4
  mirror:
    image: example/mirror:1.4
  fake:
    image: example/fake:1.4

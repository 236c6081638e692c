services:
  api:
    build:
      context: .
      dockerfile: api/Dockerfile
  stock:
    image: example/stock:1.4

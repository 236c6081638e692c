services:
  web:
    build:
      context: .
      dockerfile: docker/Dockerfile
  stock:
    image: example/stock:1.4

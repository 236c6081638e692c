services:
  app:
    build: ./app
    ports: ["8080:8080"]
  rates:
    image: example/rates:1.4
  stock:
    image: example/stock:1.4

services:
  app:
    build: ./app
    ports: ["8080:8080"]
  api:
    build: ./api
  rates:
    image: example/rates:1.4

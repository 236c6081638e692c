services:
  app:
    build: ./app
    ports: ["8080:8080"]
  mail:
    image: example/mail:1.4

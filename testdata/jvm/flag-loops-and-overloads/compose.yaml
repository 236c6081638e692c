services:
  app:
    build: ./app
    ports: ["8080:8080"]
  flag:
    image: example/flag:1.4
  rates:
    image: example/rates:1.4
  pages:
    image: example/pages:1.4

services:
  app:
    build: ./app
    ports: ["8080:8080"]
  a:
    image: example/a:1.4
  b:
    image: example/b:1.4
  c:
    image: example/c:1.4

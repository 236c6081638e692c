services:
  load:
    build: ./load
    command: locust --host=http://web:8000
  web:
    build: ./web
  ratings:
    build: ./ratings
  catalogue:
    image: example/catalogue:1

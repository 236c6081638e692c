services:
  api:
    build: .
    command: flask run --port 8080
  stock:
    image: stock

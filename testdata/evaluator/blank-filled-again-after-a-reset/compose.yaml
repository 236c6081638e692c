services:
  api:
    build: .
    command: node server.js
  stock:
    image: example/stock
  login:
    image: example/login

services:
  api:
    build: .
    command: node server.js
  stock:
    image: stock

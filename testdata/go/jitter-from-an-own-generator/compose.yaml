services:
  api:
    build: .
    command: /app
  stock:
    image: stock

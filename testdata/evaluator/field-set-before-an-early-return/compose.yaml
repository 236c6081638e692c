services:
  api:
    build: .
  login:
    image: example/login
  stock:
    image: example/stock

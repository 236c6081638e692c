services:
  api:
    build: .
  stock:
    image: example/stock

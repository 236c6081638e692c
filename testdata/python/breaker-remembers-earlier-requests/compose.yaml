services:
  web:
    build: ./web
  orders:
    build: ./orders
  stock:
    image: example/stock:1

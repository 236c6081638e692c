services:
  orders:
    build: orders
  web:
    build: web
  billing:
    build: billing
  stock:
    image: example/stock

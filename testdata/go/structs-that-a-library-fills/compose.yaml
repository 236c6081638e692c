services:
  api:
    build: .
  orders:
    image: example/orders
  carts:
    image: example/carts
  users:
    image: example/users
  stores:
    image: example/stores

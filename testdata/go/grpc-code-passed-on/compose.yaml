services:
  app:
    build: ./app
    command: /bin/app
    environment:
      CART_ADDR: cart:7070
  cart:
    build: ./app
    command: /bin/cart
    environment:
      STOCK_ADDR: stock:7070
  stock:
    image: example/stock:1.4

services:
  api:
    build: .
    environment:
      SHOP_STOCK_URL: http://stock
  stock:
    image: example/stock:1

services:
  api:
    build: .
    environment:
      STOCK_URL: http://stock:8080
  stock:
    image: example/stock

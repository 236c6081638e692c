services:
  app:
    build: ./app
    environment:
      STOCK_URL: "http://stock:9000"
      PRICES_URL: "http://prices:9000"
  prices:
    image: example/prices:1.4
  stock:
    image: example/stock:1.4

services:
  app:
    build: ./app
    environment:
      STOCK_URL: "http://stock:9000"
      PRICES_URL: "http://prices:9000"
      TAXES_URL: "http://taxes:9000"
      ITEMS_URL: "http://items:9000"
  items:
    image: example/items:1.4
  prices:
    image: example/prices:1.4
  stock:
    image: example/stock:1.4
  taxes:
    image: example/taxes:1.4

services:
  api:
    build: .
    environment:
      STOCK_URL: http://stock:8080
      SEARCH_URL: http://search:8080
  stock:
    image: example/stock
  prices:
    image: example/prices
  search:
    image: example/search
  mail:
    image: example/mail

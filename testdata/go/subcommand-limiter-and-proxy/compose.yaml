services:
  app:
    build: ./app
    command: app serve
    deploy:
      replicas: 3
    environment:
      STOCK_URL: "http://stock:9000"
      LEGACY_URL: "http://legacy:9000"
  legacy:
    image: example/legacy:1.4
  stock:
    image: example/stock:1.4

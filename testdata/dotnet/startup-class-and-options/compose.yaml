services:
  app:
    build: app
    environment:
      ASPNETCORE_ENVIRONMENT: "Staging"
      STOCK__RETRIES: "5"
  stock:
    image: example/stock:1.0
  old-stock:
    image: example/old-stock:1.0

services:
  app:
    image: ledger:latest
  stock:
    image: example/stock:1.0

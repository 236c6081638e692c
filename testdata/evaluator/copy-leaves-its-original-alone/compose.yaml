services:
  api:
    build: ./api
  stock:
    image: example/stock:1
  reports:
    image: example/reports:1

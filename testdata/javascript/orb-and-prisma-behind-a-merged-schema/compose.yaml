services:
  api:
    build: .
    environment:
      STORE: postgres://db/shop
  db:
    image: postgres:17

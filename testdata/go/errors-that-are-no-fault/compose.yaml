services:
  api:
    build: .
  prices:
    image: example/prices
  rates:
    image: example/rates
  accounts:
    image: example/accounts
  plans:
    image: example/plans
  tables:
    image: example/tables

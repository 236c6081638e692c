x-addresses: &addresses
  STOCK_URL: http://stock:9000
  MAIL_URL: http://mail:9000
services:
  api:
    build:
      context: ./app
      args:
        PROGRAM: api
    environment: *addresses
  worker:
    build:
      context: ./app
      args:
        PROGRAM: worker
    environment: *addresses
  stock:
    image: example/stock:1.4
  mail:
    image: example/mail:1.4

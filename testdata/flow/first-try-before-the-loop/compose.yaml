services:
  web:
    build: web
  jobs:
    build: jobs
  sync:
    build: sync
  stock:
    image: example/stock

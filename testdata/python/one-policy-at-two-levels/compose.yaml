services:
  api:
    build: ./api
    command: gunicorn app:app
  stock:
    image: example/stock:1.4

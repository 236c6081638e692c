services:
  api:
    build: ./api
    command: gunicorn app:app
  billing:
    image: example/billing:1
  index:
    image: example/index:1

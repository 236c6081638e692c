services:
  api:
    build: ./api
    command: gunicorn app:app

services:
  api:
    build: api
    command: python app.py

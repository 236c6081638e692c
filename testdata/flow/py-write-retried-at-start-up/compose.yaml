services:
  api:
    build: .
    command: python app.py
  stock:
    image: stock

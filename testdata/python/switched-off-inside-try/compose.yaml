services:
  api:
    build: ./api

services:
  api:
    build: api


services:
  api:
    build: ./api
    command: node server.js

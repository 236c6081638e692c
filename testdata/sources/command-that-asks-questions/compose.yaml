services:
  api:
    build: api
    command: node main.js

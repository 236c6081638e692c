services:
  sync:
    build: .
    command: node worker.js
  redis:
    image: redis:7

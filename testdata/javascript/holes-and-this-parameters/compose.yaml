services:
  api:
    build: .
    command: tsx server.ts
  stock:
    image: stock

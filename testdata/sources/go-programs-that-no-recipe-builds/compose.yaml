services:
  server:
    build: .

services:
  app:
    build: ./app

services:
  app:
    build: app

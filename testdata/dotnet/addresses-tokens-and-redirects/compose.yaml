services:
  app:
    build: app
  billing:
    image: example/billing:1.0

services:
  app:
    build: app
  search:
    image: example/search:1.0

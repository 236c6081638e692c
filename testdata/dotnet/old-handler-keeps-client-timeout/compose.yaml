services:
  app:
    build: app
  tax:
    image: example/tax:1.0

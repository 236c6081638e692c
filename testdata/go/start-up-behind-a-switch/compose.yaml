services:
  app:
    build: ./app
  registry:
    image: example/registry:1.4
  tree:
    image: example/tree:1.4

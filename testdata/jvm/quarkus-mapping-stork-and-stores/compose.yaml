services:
  fights:
    build: .
  heroes:
    image: example/heroes:1
  mongo:
    image: mongo:7

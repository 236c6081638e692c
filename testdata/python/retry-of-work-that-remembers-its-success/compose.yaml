services:
  api:
    build: .
    command: flask run
  registry:
    image: registry

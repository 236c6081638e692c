services:
  api:
    build: .
  login:
    image: example/login

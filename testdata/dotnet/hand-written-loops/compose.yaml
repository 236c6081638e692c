services:
  app:
    build: app
  prices:
    image: example/prices:1.0
  rates:
    image: example/rates:1.0
  mail:
    image: example/mail:1.0
  debugger:
    image: example/debugger:1.0

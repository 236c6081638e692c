services:
  app:
    build: app
  a:
    image: example/a:1.0
  b:
    image: example/b:1.0
  c:
    image: example/c:1.0
  d:
    image: example/d:1.0

services:
  app:
    build: app
  twice:
    image: example/twice:1.0
  removed:
    image: example/removed:1.0
  plain:
    image: example/plain:1.0
  hedged:
    image: example/hedged:1.0
  reads:
    image: example/reads:1.0

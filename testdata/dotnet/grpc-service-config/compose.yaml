services:
  app:
    build: app
  ledger:
    image: example/ledger:1.0
  fraud:
    image: example/fraud:1.0

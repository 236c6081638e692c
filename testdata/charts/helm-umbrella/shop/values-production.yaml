global:
  region: europe
orders:
  replicas: 4
  env:
    LOG: null
reports:
  enabled: true

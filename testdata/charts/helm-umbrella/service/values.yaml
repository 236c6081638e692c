replicas: 1
port: 8080
env:
  LOG: info
liveness: {}

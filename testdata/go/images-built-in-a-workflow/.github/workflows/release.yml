on: push
jobs:
  images:
    runs-on: ubuntu-latest
    steps:
      - run: |
          docker build -f packaging/server.dockerfile --build-arg PROGRAM=api -t registry.example/shop/one:1.0 .
          docker build -f packaging/server.dockerfile --build-arg PROGRAM=worker -t registry.example/shop/two:1.0 .

services:
  api:
    build: .
  keys:
    image: example/keys
  members:
    image: example/members
  counts:
    image: example/counts

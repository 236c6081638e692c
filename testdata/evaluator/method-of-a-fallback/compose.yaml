services:
  api:
    build: .
  names:
    image: example/names
  modes:
    image: example/modes
  owners:
    image: example/owners

services:
  notes:
    image: example/jotter:stable

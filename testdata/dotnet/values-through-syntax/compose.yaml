services:
  app:
    build: app
  tuple:
    image: example/tuple:1.0
  imported:
    image: example/imported:1.0
  aliased:
    image: example/aliased:1.0
  qualified:
    image: example/qualified:1.0
  optional:
    image: example/optional:1.0
  formatted:
    image: example/formatted:1.0
  entry:
    image: example/entry:1.0
  chosen:
    image: example/chosen:1.0
  built:
    image: example/built:1.0
  joined:
    image: example/joined:1.0
  partial:
    image: example/partial:1.0
  extended:
    image: example/extended:1.0
  overridden:
    image: example/overridden:1.0

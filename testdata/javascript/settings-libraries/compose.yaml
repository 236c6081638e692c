services:
  api:
    build: .
    environment:
      NODE_ENV: production
      TYPED_URL: http://typed:8080
      TYPED_TRIES: ""
      CHECKED_URL: http://checked:8080
      VALIDATED_URL: http://validated:8080
      DECLARED_TRIES: "6"
      LAYERED_URL: http://layered:8080
      PRIMARY_URL: http://fallback:8080
  typed:
    image: example/typed
  checked:
    image: example/checked
  validated:
    image: example/validated
  declared:
    image: example/declared
  layered:
    image: example/layered
  fallback:
    image: example/fallback

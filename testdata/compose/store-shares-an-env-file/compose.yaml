services:
  api:
    image: example/api:1.0
    env_file: shared.env
  search:
    image: example/search:1.0
  db:
    image: postgres:17
    env_file: shared.env
  standby:
    image: postgres:17
    environment:
      PRIMARY_HOST: db

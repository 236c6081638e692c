services:
  worker:
    build: ./worker
    environment:
      SPRING_DATASOURCE_URL: jdbc:postgresql://db/work
      SPRING_DATA_REDIS_HOST: cache
      SPRING_RABBITMQ_HOST: broker
  db:
    image: postgres:17
  cache:
    image: redis:7
  broker:
    image: rabbitmq:4

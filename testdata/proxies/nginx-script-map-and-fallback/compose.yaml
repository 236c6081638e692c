services:
  edge:
    image: nginx:1.27
    ports: ["8080"]
    volumes:
      - ./nginx:/templates:ro
    command: sh /templates/start.sh
  api:
    image: example/api:1.0
    deploy:
      replicas: 3
  beta:
    image: example/beta:1.0
  standby:
    image: example/standby:1.0
  admin:
    image: example/admin:1.0
    deploy:
      replicas: 2

services:
  lb:
    image: haproxy:3.0
    ports: ["8080"]
    environment:
      SEARCH: search
    volumes:
      - ./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    deploy:
      replicas: 2
  search:
    image: example/search:1.0
  db:
    image: example/db:1.0

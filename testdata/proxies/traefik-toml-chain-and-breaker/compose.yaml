services:
  proxy:
    image: traefik:v3.7
    ports: ["8080"]
    volumes:
      - ./traefik:/etc/traefik:ro
  stock:
    image: example/stock:1.0
  quotes:
    image: example/quotes:1.0

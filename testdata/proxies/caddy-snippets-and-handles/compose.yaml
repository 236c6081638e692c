services:
  caddy:
    image: caddy:2.11.2
    ports: ["8080"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
  api:
    image: example/api:1.0
  media:
    image: example/media:1.0
  web:
    image: example/web:1.0

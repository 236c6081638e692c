services:
  shop:
    build: gateway
    image: acme/acme-gateway
    environment:
      TRIES: "1"
  shop-web:
    image: acme/acme-shop

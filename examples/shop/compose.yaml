services:
  gateway:
    image: nginx:1.27
    ports: ["8080:80"]
    volumes: ["./gateway/nginx.conf:/etc/nginx/nginx.conf:ro"]
  api:
    build: ./api
    deploy:
      replicas: 3
    environment:
      ORDERS_URL: http://orders:3000
  orders:
    build: ./orders
    labels: { autoheal: "true" }
    healthcheck:
      test: ["CMD", "curl", "-f", "http://localhost:3000/health"]
    environment:
      DATABASE_URL: postgres://orders@db/orders
      PAYMENTS_URL: http://payments:9000
      STOCK_URL: http://stock:9000
  payments:
    image: example/payments:1.4
  stock:
    image: example/stock:2.0
  db:
    image: postgres:17
  autoheal:
    image: willfarrell/autoheal:1.2.0

services:
  web:
    image: ubuntu/apache2:2.4-24.04_beta
    ports: ["8080"]
    volumes:
      - ./site.conf:/etc/apache2/sites-enabled/site.conf:ro
  orders:
    image: example/orders:1.0
  stock-a:
    image: example/stock-a:1.0
  stock-b:
    image: example/stock-b:1.0
  reports:
    image: example/reports:1.0

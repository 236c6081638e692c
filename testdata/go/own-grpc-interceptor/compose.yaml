services:
  app:
    build: ./app
    environment:
      CART_ADDR: "cart:7070"
      ADS_ADDR: "ads:7070"
  ads:
    image: example/ads:1.4
  cart:
    image: example/cart:1.4

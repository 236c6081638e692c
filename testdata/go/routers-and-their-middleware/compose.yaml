services:
  app:
    build: ./app
    environment:
      CARTS_URL: "http://carts:9000"
      GIFTS_URL: "http://gifts:9000"
      EVENTS_URL: "http://events:9000"
      MAPS_URL: "http://maps:9000"
      OPEN_URL: "http://open:9000"
  carts:
    image: example/carts:1.4
  events:
    image: example/events:1.4
  gifts:
    image: example/gifts:1.4
  maps:
    image: example/maps:1.4
  open:
    image: example/open:1.4

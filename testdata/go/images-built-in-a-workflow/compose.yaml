services:
  front:
    image: registry.example/shop/one:1.0
  back:
    image: registry.example/shop/two:1.0
  stock:
    image: example/stock:1.4
  mail:
    image: example/mail:1.4

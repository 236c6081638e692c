services:
  page: {build: .}
  prices: {image: example/prices}
  stock: {image: example/stock}
  reviews: {image: example/reviews}

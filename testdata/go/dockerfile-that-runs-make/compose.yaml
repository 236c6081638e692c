services:
  planner: {image: example/planner}
  stock: {image: example/stock}

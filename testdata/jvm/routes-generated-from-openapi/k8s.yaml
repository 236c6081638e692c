apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders
spec:
  template:
    spec:
      containers:
        - name: orders
          image: shop/orders
          livenessProbe:
            httpGet: {path: /status, port: 8080}

apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: ledger
parameters:
  - name: REPLICAS
    value: "2"
objects:
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: worker
    spec:
      replicas: ${{REPLICAS}}
      template:
        spec:
          containers:
            - name: worker
              image: quay.io/shop/ledger
              livenessProbe:
                httpGet: {path: /actuator/health, port: 8080}
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: inventory
    spec:
      template:
        spec:
          containers:
            - name: inventory
              image: quay.io/shop/inventory

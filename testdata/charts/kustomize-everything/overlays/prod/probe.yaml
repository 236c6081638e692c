apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  template:
    spec:
      containers:
        - name: api
          env:
            - {name: DEBUG, $patch: delete}
          livenessProbe:
            httpGet: {path: /live}

apiVersion: v1
kind: Pod
metadata:
  name: {{ .Chart.Name }}-test
  annotations:
    helm.sh/hook: test
spec:
  containers:
    - {name: wget, image: busybox}

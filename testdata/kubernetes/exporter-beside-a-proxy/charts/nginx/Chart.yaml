apiVersion: v2
name: nginx
version: 1.0.0

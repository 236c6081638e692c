services:
  gateway:
    image: nginx:1.27
    volumes: ["./site.conf:/etc/nginx/conf.d/default.conf"]
    ports: ["80:80", "9000:9000"]
    deploy:
      mode: replicated
      placement:
        constraints: [node.role == manager]
    healthcheck:
      test: ["CMD", "curl", "-f", "http://127.0.0.1/health"]
  console:
    image: nginx:1.27
    volumes: ["./site.conf:/etc/nginx/conf.d/default.conf"]
    deploy:
      mode: replicated
      placement:
        constraints: [node.role == manager]
    healthcheck:
      test: ["CMD", "curl", "-f", "http://127.0.0.1:9000/health"]
  edge:
    image: nginx:1.27
    volumes: ["./site.conf:/etc/nginx/conf.d/default.conf"]
    deploy:
      mode: replicated
      placement:
        constraints: [node.role == manager]
    healthcheck:
      test: ["CMD", "curl", "-f", "http://127.0.0.1:8081/health"]
  storage:
    image: example/storage:1

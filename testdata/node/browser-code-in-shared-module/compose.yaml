services:
  api:
    build: ./apps/api
    command: tsx server.ts
  mailer:
    image: example/mailer:1

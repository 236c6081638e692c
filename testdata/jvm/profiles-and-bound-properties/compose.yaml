services:
  app:
    build: ./app
    ports: ["8080:8080"]
    environment:
      SPRING_PROFILES_ACTIVE: "docker"
      MAIL_HOST: "mailer"
  rates:
    image: example/rates:1.4
  staging:
    image: example/staging:1.4
  mailer:
    image: example/mailer:1.4

services:
  api:
    build: .
    environment:
      MAIL_TOKEN: ${MAIL_TOKEN:-}

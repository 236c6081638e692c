FROM python:3.12
WORKDIR /app
COPY . .
CMD gunicorn -c python:conf app:app

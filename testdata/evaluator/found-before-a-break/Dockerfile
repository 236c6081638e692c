FROM python:3.12
COPY . .
CMD ["flask", "--app", "app", "run"]

FROM python:3.12
COPY . .
CMD ["python", "manage.py", "runserver"]

FROM python:3.12
WORKDIR /app
COPY api/ .
COPY shared/lookups.py helpers/
CMD ["python", "main.py"]

FROM python:3.12
COPY . .
CMD ["uvicorn","main:app","--port","8000"]

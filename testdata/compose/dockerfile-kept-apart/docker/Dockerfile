FROM python:3.13-slim
COPY requirements.txt app.py ./
CMD ["python", "app.py"]

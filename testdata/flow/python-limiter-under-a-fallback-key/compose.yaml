services:
  api:
    build: .
    command: uvicorn app:app --workers 4

services:
  worker:
    build: .
    command: dramatiq tasks

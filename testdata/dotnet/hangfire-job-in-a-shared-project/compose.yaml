services:
  pages:
    build: Pages
  worker:
    build: Worker

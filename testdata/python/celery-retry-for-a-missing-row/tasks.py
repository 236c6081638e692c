import requests
from celery import Celery

app = Celery("payloads")


@app.task(bind=True, max_retries=12)
def generate(self, key):
    rows = requests.get(f"http://store:9000/{key}", timeout=2).json()
    if not rows:
        try:
            raise self.retry(countdown=2)
        except Exception:
            print("gave up")

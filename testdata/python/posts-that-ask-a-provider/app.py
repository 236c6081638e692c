import requests
from tenacity import retry, stop_after_attempt


@retry(stop=stop_after_attempt(3))
def ask(body):
    return requests.post("https://api.openai.com/v1/responses", data=body, timeout=30)


@retry(stop=stop_after_attempt(3))
def submit(body):
    return requests.post("https://forms.example.net/v1/responses", data=body, timeout=30)

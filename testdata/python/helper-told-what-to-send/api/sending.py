import requests
from tenacity import retry, stop_after_attempt, wait_random


@retry(stop=stop_after_attempt(3), wait=wait_random(0, 1))
def send(method, url):
    return requests.request(method, url, timeout=2)

import requests
from tenacity import retry, stop_after_attempt


@retry(stop=stop_after_attempt(3))
def sign_in():
    return requests.post("https://id.example.net/connect", data={"grant_type": "client_credentials"}, timeout=5)

import requests
from tenacity import retry, retry_if_exception_type, stop_after_attempt


@retry(stop=stop_after_attempt(3), retry=retry_if_exception_type(ConnectionError))
def built_in():
    return requests.get("http://rates/eur", timeout=2)


@retry(stop=stop_after_attempt(3), retry=retry_if_exception_type(requests.HTTPError))
def never_raised():
    return requests.get("http://rates/usd", timeout=2)


@retry(stop=stop_after_attempt(3), retry=retry_if_exception_type(requests.ConnectionError))
def right():
    return requests.get("http://rates/gbp", timeout=2)

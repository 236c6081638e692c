import os
import time

import requests


def profile():
    for attempt in range(3):
        try:
            return requests.get("http://users/me")
        except requests.RequestException:
            time.sleep(2**attempt + os.urandom(1)[0] / 255)

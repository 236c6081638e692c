import logging
import os

import requests


def convert(document):
    try:
        converter = os.environ.get("CONVERTER_URL")
        if not converter:
            return None
        return requests.post(f"{converter}/convert", json=document).json()
    except requests.RequestException:
        logging.exception("no conversion")

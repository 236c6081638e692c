import requests
from django.conf import settings


def stock(request):
    return requests.get(settings.STOCK_URL + "/items", timeout=1).json()

import os

import requests

requests.get(os.environ["STOCK_URL"], timeout=2)

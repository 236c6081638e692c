import os

import httpx
from openai import OpenAI

llm = OpenAI(timeout=20)
orders = httpx.Client(base_url=os.environ["ORDERS_URL"], timeout=20)

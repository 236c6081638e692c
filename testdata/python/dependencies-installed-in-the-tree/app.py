import requests
import speller

requests.get("https://stock.example/items")

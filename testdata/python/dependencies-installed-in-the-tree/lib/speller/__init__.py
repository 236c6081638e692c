from urllib.request import urlopen


def refresh():
    return urlopen("https://words.example/all")

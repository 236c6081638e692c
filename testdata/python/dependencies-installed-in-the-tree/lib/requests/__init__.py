def get(url):
    raise NotImplementedError(url)

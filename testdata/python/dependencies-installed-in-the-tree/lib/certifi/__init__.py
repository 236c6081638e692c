NAME = "certifi"

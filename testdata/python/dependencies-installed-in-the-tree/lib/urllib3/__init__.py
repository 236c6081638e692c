NAME = "urllib3"

import ftplib, ldap3, paramiko, requests


def f(u):
    return requests.Session().head(u, allow_redirects=True)

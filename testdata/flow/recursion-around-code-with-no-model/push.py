import time
import acme


def f(x, n=0):
    try:
        return acme.Client().push(x)
    except Exception:
        if n >= 3:
            raise
        time.sleep(2**n)
        return f(x, n + 1)

import requests
import time
import functools
import inspect


def again(fn=None, *, n=3):
    if fn is None:
        return functools.partial(again, n=n)
    if inspect.iscoroutinefunction(fn):

        async def aw(*a, **k):
            return await fn(*a, **k)

        return aw

    @functools.wraps(fn)
    def w(*a, **k):
        for i in range(n):
            try:
                return fn(*a, **k)
            except Exception:
                time.sleep(1)

    return w


@again(n=4)
def f():
    return requests.post("http://x/o", timeout=1)

import httpx
import time
import functools
import asyncio


def again(n):
    def d(fn):
        async def aw(*a, **k):
            for i in range(n):
                try:
                    return await fn(*a, **k)
                except Exception:
                    await asyncio.sleep(1)

        def w(*a, **k):
            return fn(*a, **k)

        return aw if asyncio.iscoroutinefunction(fn) else w

    return d


@again(4)
async def f():
    return await httpx.AsyncClient().post("http://x/o")

import httpx
import contextlib


async def f(u):
    async with contextlib.AsyncExitStack() as st:
        c = await st.enter_async_context(httpx.AsyncClient(timeout=None))
        return await c.get(u)

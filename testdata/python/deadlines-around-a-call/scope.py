import httpx
import anyio


async def f(u):
    with anyio.move_on_after(5):
        await httpx.AsyncClient(timeout=None).get(u)

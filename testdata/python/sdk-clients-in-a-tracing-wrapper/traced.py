from langsmith.wrappers import wrap_openai
from openai import AsyncAzureOpenAI

c = wrap_openai(AsyncAzureOpenAI())


async def f():
    await c.beta.chat.completions.parse(model="a", messages=[])

import asyncio

import openai


class Model:
    def __init__(self):
        self.client = openai.AsyncOpenAI(timeout=600)

    async def chat(self, messages):
        return await self.client.chat.completions.create(messages=messages)


class Extractor:
    model: Model

    def __init__(self, model):
        self.model = model

    async def extract(self, messages):
        return await asyncio.wait_for(self.model.chat(messages), timeout=60)


async def run(registry, messages):
    return await Extractor(registry.model()).extract(messages)

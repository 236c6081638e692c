from langfuse.openai import OpenAI

c = OpenAI()


def f():
    c.responses.create(model="a")

import instructor
from openai import OpenAI

c = instructor.from_openai(OpenAI())


def f():
    c.chat.completions.create(model="a", messages=[])

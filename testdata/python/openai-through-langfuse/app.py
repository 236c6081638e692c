from langfuse.openai import openai

client = openai.OpenAI()


def answer(question):
    return client.chat.completions.create(model="small", messages=[question])

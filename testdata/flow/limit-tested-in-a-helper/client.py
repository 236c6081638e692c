import time

import openai


def give_up_or_wait(error, retries, most):
    if most <= 0:
        raise error
    for fatal in ("bad request", "too long", "not allowed", "no such model", "no credit", "bad key", "blocked", "unsafe"):
        if fatal in str(error).lower().strip() or error.code == fatal:
            raise error
    if retries >= most:
        raise RuntimeError("out of tries")
    retries += 1
    time.sleep(2)
    return retries


def lines_with_retries(read, most):
    retries = 0
    while True:
        try:
            for line in read():
                yield line
            break
        except openai.OpenAIError as error:
            retries = give_up_or_wait(error, retries, most)


def with_retries(work, most):
    retries = 0
    while True:
        try:
            return work()
        except openai.OpenAIError as error:
            retries = give_up_or_wait(error, retries, most)


def stream(config):
    client = openai.OpenAI(base_url="http://stream:9000", timeout=5)
    return lines_with_retries(lambda: client.chat.completions.create(model="m", stream=True), config.most)


def ask(config):
    client = openai.OpenAI(base_url="http://ask:9000", timeout=5)
    return with_retries(lambda: client.chat.completions.create(model="m"), config.most)

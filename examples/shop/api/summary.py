from clients import llm
from openai import InternalServerError
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_fixed

OVERLOADED = retry_if_exception_type(InternalServerError)


@retry(stop=stop_after_attempt(3), wait=wait_fixed(1), retry=OVERLOADED)
def summarize(text: str) -> str:
    return llm.responses.create(model="gpt-5", input=text).output_text

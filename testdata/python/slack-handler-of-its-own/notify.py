from slack_sdk import WebClient
from slack_sdk.http_retry import RetryHandler, default_retry_handlers


class OnlyWhenThrottled(RetryHandler):
    def _can_retry(self, *, state, request, response=None, error=None):
        return response is not None and response.status_code == 429


client = WebClient(retry_handlers=default_retry_handlers() + [OnlyWhenThrottled(1)])


def notify(text):
    client.chat_postMessage(channel="ops", text=text)

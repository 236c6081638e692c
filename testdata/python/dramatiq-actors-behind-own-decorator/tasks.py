import functools

import dramatiq
import requests


def actor(**options):
    def decorate(function):
        @functools.wraps(function)
        def run(*args):
            return function(*args)

        dramatiq.actor(run, **options)
        return run

    return decorate


@actor(actor_name="book", max_retries=3)
def book(order):
    requests.post("https://ledger.example.net/entries", json=order, timeout=2).raise_for_status()


@actor(actor_name="thank", max_retries=3)
def thank(order):
    requests.post("https://mail.example.net/messages", json=order, timeout=2).raise_for_status()

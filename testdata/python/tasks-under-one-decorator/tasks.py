import functools

import stripe
from celery import Celery

app = Celery("billing")


def task(work):
    @functools.wraps(work)
    def logged(*args, **kwargs):
        return work(*args, **kwargs)

    return app.task(autoretry_for=(Exception,), max_retries=2, retry_backoff=True)(logged)


@task
def sync_customer(key):
    stripe.Customer.retrieve(key)


@task
def sync_invoice(key):
    stripe.Invoice.retrieve(key)

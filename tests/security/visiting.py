"""Helpers that roll back each request's changes, so that every request sees the same data."""

from contextlib import contextmanager
from copy import deepcopy

from django.db import transaction
from django.test import Client


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def browser_of(learner, **options):
    client = Client(**options)
    if learner:
        client.force_login(learner.user, "django.contrib.auth.backends.ModelBackend")
    return client


def attempt(client, method, url, *body, **options):
    cookies = deepcopy(client.cookies)
    with rolled_back():
        response = client.generic(method, url, *body, **options)
    client.cookies = cookies
    return response

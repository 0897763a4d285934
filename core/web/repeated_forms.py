"""Middleware that makes a form which is sent twice act once.

A double click sends the same request twice, and so does a browser that lost the reply. Django masks the CSRF
token differently each time it renders a page, so the same values from a page that was loaded again are a new
request.
"""

import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.contrib.messages.storage.cookie import CookieStorage
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac

from core.models import Submission

_MASKED_TOKEN_LENGTH = 64
_REMEMBERED_FOR = timedelta(minutes=2)
# After this long without a reply, the first request is taken to have died with its process.
_LONGEST_WAIT = timedelta(seconds=30)


class RepeatedFormMiddleware:
    """Gives a repeated form the redirect and the messages of the first one, without calling the view.

    It must come before Django's message middleware, so that it sees that middleware's cookie.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self._get_response(request)
        if digest := getattr(request, "form_digest", None):
            submission = Submission.objects.filter(digest=digest)
            if response.status_code == HttpResponseRedirect.status_code:
                cookie = response.cookies.get(CookieStorage.cookie_name)
                submission.update(location=response["Location"], messages=cookie.value if cookie else "")
            else:
                submission.delete()  # The form was refused or only shown again, so it may be sent again.
        return response

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        if (
            request.method != "POST"
            or getattr(view, "csrf_exempt", False)
            or not request.user.is_authenticated
        ):
            return None
        if len(request.POST.get("csrfmiddlewaretoken", "")) != _MASKED_TOKEN_LENGTH:
            return None
        digest = _digest(request)
        while first := _claim(request.user.pk, digest):
            if first.location:
                return _repeat_reply(first)
            time.sleep(0.1)
        request.form_digest = digest  # type: ignore[attr-defined]
        return None


def _digest(request: HttpRequest) -> str:
    files = [(name, file.name, file.size) for name, each in request.FILES.lists() for file in each]
    content = repr((request.user.pk, request.get_full_path(), list(request.POST.lists()), files))
    return salted_hmac(__name__, content, algorithm="sha256").hexdigest()


@transaction.atomic
def _claim(owner_id: Any, digest: str) -> Submission | None:
    """Store this as the user's latest form and return None, or return the same form that came before it."""
    now = timezone.now()
    values = {"digest": digest, "sent_at": now, "location": "", "messages": ""}
    latest, is_first = Submission.objects.select_for_update().get_or_create(values, owner_id=owner_id)
    if is_first:
        return None
    if latest.digest == digest and now - latest.sent_at < (
        _REMEMBERED_FOR if latest.location else _LONGEST_WAIT
    ):
        return latest
    Submission.objects.filter(pk=owner_id).update(**values)
    return None


def _repeat_reply(first: Submission) -> HttpResponse:
    response = HttpResponseRedirect(first.location)
    if first.messages:
        response.set_cookie(CookieStorage.cookie_name, first.messages, httponly=True, samesite="Lax")
    return response

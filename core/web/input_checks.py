"""Middleware that rejects requests with text that a database cannot store or a response cannot encode.

JSON bodies are checked in `core.api.bodies`.
"""

import codecs
from collections.abc import Callable
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, QueryDict

from core.text.characters import UNSTORABLE

UNSTORABLE_MESSAGE = (
    "This text has a character that cannot be stored (NUL, or half of a surrogate pair). "
    "Try typing it instead of pasting it."
)
# Other codecs are rejected because some can decode to lone surrogates, and some are not text encodings.
_CHARSETS = ("utf-8", "ascii", "iso8859-1")
# This limit on a path segment is longer than any file name, and shorter than the 4,300 digits beyond which
# `int` raises an error.
_MAX_SEGMENT_LENGTH = 4000


class InputCheckMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.encoding and codecs.lookup(request.encoding).name not in _CHARSETS:
            return JsonResponse({"detail": "Send UTF-8."}, status=415)
        return self._get_response(request)

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        if UNSTORABLE.search(request.path) or max(map(len, request.path.split("/"))) > _MAX_SEGMENT_LENGTH:
            raise Http404
        # API views, which are the CSRF-exempt ones, read the body only after authentication, and their
        # serializers check each field. Their bodies are therefore not read here.
        is_api = getattr(view, "csrf_exempt", False)
        return _error_response(request.GET) or (None if is_api else _error_response(request.POST))


def _error_response(parameters: QueryDict) -> HttpResponse | None:
    for name, values in parameters.lists():
        if UNSTORABLE.search("".join([name, *values])):
            return JsonResponse({name: [UNSTORABLE_MESSAGE]}, status=400)
    return None

"""Refuses, before any view, the text that no database or reply could hold. For JSON, see `api.bodies`."""

import codecs
from collections.abc import Callable
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, QueryDict

from core.text.characters import UNSTORABLE

UNSTORABLE_MESSAGE = "Text may hold neither a NUL character nor half of a surrogate pair."
_CHARSETS = ("utf-8", "ascii", "iso8859-1")  # Others can spell surrogates, or are no text encodings.
_MAX_SEGMENT_LENGTH = 4000  # Above any file's name, and below the digits that `int` refuses to read.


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
        # The API reads a body only after the login, and its serializers check each field.
        is_api = getattr(view, "csrf_exempt", False)
        return _refusal(request.GET) or (None if is_api else _refusal(request.POST))


def _refusal(given: QueryDict) -> HttpResponse | None:
    for name, values in given.lists():
        if UNSTORABLE.search("".join([name, *values])):
            return JsonResponse({name: [UNSTORABLE_MESSAGE]}, status=400)
    return None

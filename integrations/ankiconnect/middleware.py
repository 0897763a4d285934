from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.urls import reverse

_Handler = Callable[[HttpRequest], HttpResponse]


def serve_at_root(get_response: _Handler) -> _Handler:
    """Return middleware that sends `POST /` to the endpoint, because Yanki drops the path of its address."""

    def routed(request: HttpRequest) -> HttpResponse:
        if request.path_info == "/" and request.method in ("POST", "OPTIONS"):
            request.path_info = reverse("ankiconnect")
        return get_response(request)

    return routed

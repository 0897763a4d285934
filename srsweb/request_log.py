import logging
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

logger = logging.getLogger(__name__)

_Handler = Callable[[HttpRequest], HttpResponse]


def log_requests(get_response: _Handler) -> _Handler:
    """Return middleware that logs each request's method, route pattern, status and duration.

    The URL is not logged, because login links, media URLs and searches are private.
    """

    def logged(request: HttpRequest) -> HttpResponse:
        began = time.monotonic()
        response = get_response(request)
        route = f"/{request.resolver_match.route}" if request.resolver_match else "(no route)"
        elapsed_ms = 1000 * (time.monotonic() - began)
        logger.info("%s %s %s in %.0f ms", request.method, route, response.status_code, elapsed_ms)
        return response

    return logged

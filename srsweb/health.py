"""The health check, and the response to unhandled server errors."""

import sys

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.cache import never_cache

from core.jobs.heartbeats import missing_roles
from core.writes.failures import DISK_FULL, is_database_unavailable, is_disk_full


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """Report whether the database, the workers and beat are running.

    Studying works without workers, so a missing worker or beat still gives status 200, which suits a load
    balancer. With `?strict` it gives 503, which suits monitoring.
    """
    try:
        missing = missing_roles(timezone.now())
    except Error:
        return JsonResponse({"status": "no database"}, status=503)
    return JsonResponse(
        {"status": "missing worker" if missing else "ok", "missing": missing},
        status=503 if missing and "strict" in request.GET else 200,
    )


def server_error(request: HttpRequest) -> HttpResponse:
    """Respond to an unhandled exception.

    An unavailable database or a full disk gives status 503, which tells the client that it can retry the
    request. Any other error gives 500.
    """
    if is_database_unavailable(error := sys.exception()):
        status, detail = 503, "The database is not answering right now. Try again in a moment."
    elif is_disk_full(error):
        status, detail = 503, DISK_FULL
    else:
        status, detail = (
            500,
            "This is a problem on the server, and not your fault. Try again. If it keeps happening, "
            "ask this site’s admin to look at the server’s log.",
        )
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": detail}, status=status)
    return HttpResponse(render_to_string("500.html", {"detail": detail}), status=status)

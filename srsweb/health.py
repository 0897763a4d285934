"""What the server says of its own state."""

import sys

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.cache import never_cache

from core.jobs.heartbeats import missing_roles
from core.writes.failures import DISK_FULL, is_database_away, is_disk_full


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """Studying needs no worker, so a load balancer gets 200 without one. A monitor asks with `?strict`."""
    try:
        missing = missing_roles(timezone.now())
    except Error:
        return JsonResponse({"status": "no database"}, status=503)
    return JsonResponse(
        {"status": "missing worker" if missing else "ok", "missing": missing},
        status=503 if missing and "strict" in request.GET else 200,
    )


def server_error(request: HttpRequest) -> HttpResponse:
    """503 tells a client that the same request is worth sending again."""
    if is_database_away(error := sys.exception()):
        status, detail = 503, "The database does not answer just now. Try again in a moment."
    elif is_disk_full(error):
        status, detail = 503, DISK_FULL
    else:
        status, detail = 500, "The fault is the server’s, and its log says more."
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": detail}, status=status)
    return HttpResponse(render_to_string("500.html", {"detail": detail}), status=status)

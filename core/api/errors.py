from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, status
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import exception_handler

from core.basics.errors import Conflict, InvalidInput, UserError


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Conflict):
        return Response({"detail": str(error)}, status.HTTP_409_CONFLICT)
    if isinstance(error, InvalidInput):
        return Response({error.field: [str(error)], **error.details}, status.HTTP_400_BAD_REQUEST)
    if isinstance(error, UserError):
        error = exceptions.ValidationError({"non_field_errors": [str(error)]})
    elif isinstance(error, ObjectDoesNotExist):
        error = exceptions.NotFound()
    return exception_handler(error, context)


@extend_schema(exclude=True)
@api_view(["GET", "POST", "PUT", "PATCH", "DELETE"])
def unknown_route(request: Request) -> Response:
    if request.path.endswith("/"):
        raise exceptions.NotFound("There is no such route. /api/v1/ lists the routes.")
    # Django's own redirect has status 301, after which clients resend a POST as a GET that appears to
    # succeed. Status 308 keeps the method.
    location = request.get_full_path(force_append_slash=True)
    return Response(
        {"detail": "Routes end with a slash."},
        status.HTTP_308_PERMANENT_REDIRECT,
        headers={"Location": location},
    )

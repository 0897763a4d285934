from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from rest_framework import exceptions, status
from rest_framework.response import Response
from rest_framework.views import exception_handler

from core.errors import Conflict, InvalidInput, UserError


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Conflict):
        return Response({"detail": str(error)}, status.HTTP_409_CONFLICT)
    if isinstance(error, UserError):
        field = error.field if isinstance(error, InvalidInput) else "non_field_errors"
        error = exceptions.ValidationError({field: [str(error)]})
    elif isinstance(error, ObjectDoesNotExist):
        error = exceptions.NotFound()
    return exception_handler(error, context)

"""Says why Django refused a request that it could not or would not read."""

from django.conf import settings
from django.core.exceptions import DisallowedHost, RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.multipartparser import MultiPartParserError
from django.template.loader import render_to_string


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = _cause(exception)
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": detail}, status=400)
    return HttpResponse(render_to_string("400.html", {"detail": detail}), status=400)


def _cause(error: Exception) -> str:
    match error:
        case RequestDataTooBig():
            limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2**20
            return f"The request is too large. Apart from its files, it can be {limit} MB at most."
        case TooManyFieldsSent():
            return f"The request has too many fields. It may have {settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,}."
        case TooManyFilesSent():
            return f"The request has too many files. It may have {settings.DATA_UPLOAD_MAX_NUMBER_FILES:,}."
        case MultiPartParserError():
            return "The upload is damaged or cut off. Send the file again."
        case DisallowedHost():
            return (
                "This site is not set up for the address that you used. "
                "An admin can add its host name to SRSWEB_ALLOWED_HOSTS."
            )
    return "The request could not be read."

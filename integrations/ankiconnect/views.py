"""The endpoint, and the page that says what to enter in each program."""

import json
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from core.accounts.addresses import shared_link
from core.accounts.forms import TokenForm
from core.accounts.services import create_token
from core.api.bodies import problem_in
from core.web.requests import user_of
from integrations.ankiconnect.protocol import VERSION, Exchange, failure

# Any site may call, which is safe because the endpoint never reads a cookie and always demands a key.
_CORS_HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Headers": "*",
    "Access-Control-Allow-Methods": "POST, GET, OPTIONS",
    "Access-Control-Max-Age": "7200",
}


@login_not_required
@csrf_exempt
def endpoint(request: HttpRequest, key: str = "") -> HttpResponse:
    """Every reply has status 200, because several clients discard the body of any other."""
    if request.method == "OPTIONS":
        response = HttpResponse(headers=_CORS_HEADERS)
        if request.headers.get("Access-Control-Request-Private-Network") == "true":
            response["Access-Control-Allow-Private-Network"] = "true"
        return response
    return JsonResponse(
        _reply(request, key), safe=False, headers=_CORS_HEADERS, json_dumps_params={"ensure_ascii": False}
    )


def _reply(request: HttpRequest, key: str) -> Any:
    try:
        # Clients send their JSON under all sorts of content types.
        if request.method != "POST" or not request.body:
            return {"apiVersion": f"AnkiConnect v.{VERSION}"}
        body = json.loads(request.body)
    except RequestDataTooBig:
        return failure(f"A request can be {settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2**20} MB at most.")
    except (ValueError, RecursionError):
        return failure("The request is not valid JSON.")
    if problem := problem_in(body):
        return failure(problem)
    return Exchange(settings.BASE_URL or request.build_absolute_uri("/").rstrip("/")).reply_to(body, key)


@never_cache
def programs_page(request: HttpRequest) -> HttpResponse:
    user, key = user_of(request), None
    form = TokenForm(user, request.POST or None)
    form.fields["name"].label = "Name of the program"
    if form.is_valid():
        # The key is shown directly. A redirect would require storing it unhashed in the session.
        key = create_token(user, form.cleaned_data["name"])
    context = {"form": form, "key": key, "link": shared_link(request, reverse("ankiconnect"))}
    return render(request, "ankiconnect.html", context | {"site": shared_link(request, "/").url.rstrip("/")})

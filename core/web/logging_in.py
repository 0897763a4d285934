from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.contrib import auth
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django_htmx.http import HttpResponseClientRedirect

_LOGOUT_COOKIE = "srsweb_logout"


class LoginMiddleware(LoginRequiredMiddleware):
    """Sends a visitor whose login has ended to the login page, and then back to the page that they were on.

    Django would return to the address of the request, which for a form or a part of a page may be no page.
    """

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        is_htmx = "HX-Request" in request.headers
        if request.method == "GET" and not is_htmx:
            return super().handle_no_permission(request, view_func)
        response: HttpResponse = redirect_to_login(_page_of(request), self.get_login_url(view_func))
        # htmx would follow a redirect itself, and put the login page in place of a part of the page.
        return HttpResponseClientRedirect(response["Location"], status=401) if is_htmx else response


def _page_of(request: HttpRequest) -> str:
    """Return the page from which the request was sent. The login page checks that it is on this site."""
    try:
        page = urlsplit(request.headers.get("Referer", ""))
    except ValueError:
        return "/"
    return page._replace(scheme="", netloc="").geturl() or "/"


class LogoutCookieMiddleware:
    """Ends the login of a browser whose user has logged out, perhaps while it had no connection."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if _LOGOUT_COOKIE not in request.COOKIES:
            return self._get_response(request)
        auth.logout(request)
        response = self._get_response(request)
        response.delete_cookie(_LOGOUT_COOKIE)
        return response

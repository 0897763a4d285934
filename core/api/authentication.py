from typing import Any

from drf_spectacular.authentication import SessionScheme
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import SessionAuthentication, TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from core.accounts.services import user_with_token
from core.models import User


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        if (user := user_with_token(key)) is None:
            raise AuthenticationFailed("This token is unknown or was revoked.")
        return user, None


class CookieAuthentication(SessionAuthentication):
    """A page names its user in a header, because someone else may have logged in since, in another tab."""

    def authenticate(self, request: Request) -> tuple[Any, None] | None:
        found = super().authenticate(request)
        if found and request.headers.get("X-Srsweb-User") not in (None, "", str(found[0].pk)):
            raise AuthenticationFailed("Someone else has logged in since this page was opened.")
        return found


class CookieScheme(SessionScheme):  # type: ignore[no-untyped-call]
    target_class = "core.api.authentication.CookieAuthentication"


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = BearerAuthentication
    name = "bearer"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec

from csp.constants import UNSAFE_INLINE
from csp.decorators import csp_update
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from rest_framework.request import Request

from core.models import User

_P = ParamSpec("_P")
_View = Callable[Concatenate[HttpRequest, _P], HttpResponse]


def user_of(request: HttpRequest | Request) -> User:
    """The user of a view that needs a login, which every view does unless it says otherwise."""
    assert isinstance(request.user, User)
    return request.user


def admin_only(view: _View[_P]) -> _View[_P]:
    @wraps(view)
    def checked(request: HttpRequest, /, *args: _P.args, **kwargs: _P.kwargs) -> HttpResponse:
        if not user_of(request).is_admin:
            raise PermissionDenied
        return view(request, *args, **kwargs)

    return checked


def with_note_editor(view: _View[_P]) -> _View[_P]:
    """The editor shows a field's own `style` attributes, such as coloured text."""
    return csp_update({"style-src-attr": [UNSAFE_INLINE]})(view)  # type: ignore[return-value]

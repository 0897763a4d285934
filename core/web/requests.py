from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from csp.constants import UNSAFE_INLINE
from csp.decorators import csp_update
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from rest_framework.request import Request

from core.models import User

_MAX_ID_DIGITS = 19
_Row = TypeVar("_Row", bound=Model)
_P = ParamSpec("_P")
_View = Callable[Concatenate[HttpRequest, _P], HttpResponse]


def user_of(request: HttpRequest | Request) -> User:
    """Return the logged-in user. Every view requires a login unless it is marked `login_not_required`."""
    assert isinstance(request.user, User)
    return request.user


def row_from_query(request: HttpRequest, name: str, rows: QuerySet[_Row]) -> _Row | None:
    """Return the row whose id is in the query parameter `name`, or None if the parameter is empty.

    Raise Http404 if `rows` has no such row.
    """
    return row_with_id(rows, text) if (text := request.GET.get(name)) else None


def row_with_id(rows: QuerySet[_Row], text: str) -> _Row:
    if not text.isdecimal() or len(text) > _MAX_ID_DIGITS:
        raise Http404
    return get_object_or_404(rows, pk=text)


def admin_only(view: _View[_P]) -> _View[_P]:
    @wraps(view)
    def checked(request: HttpRequest, /, *args: _P.args, **kwargs: _P.kwargs) -> HttpResponse:
        if not user_of(request).is_admin:
            raise PermissionDenied
        return view(request, *args, **kwargs)

    return checked


def with_note_editor(view: _View[_P]) -> _View[_P]:
    """Allow inline `style` attributes in the view's content security policy.

    The note editor needs them to show formatting in fields, such as coloured text.
    """
    return csp_update({"style-src-attr": [UNSAFE_INLINE]})(view)  # type: ignore[return-value]

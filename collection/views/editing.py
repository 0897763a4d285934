"""The pages for adding notes, browsing cards and editing note types. Their scripts use the API."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.csrf import ensure_csrf_cookie

from core.models import Deck
from core.search.query import literal_term
from core.web.requests import user_of, with_note_editor


@ensure_csrf_cookie
@with_note_editor
def add_page(request: HttpRequest) -> HttpResponse:
    return render(request, "add.html", {"decks": _decks(request)})


@ensure_csrf_cookie
@with_note_editor
def browse_page(request: HttpRequest) -> HttpResponse:
    return render(request, "browse.html", {"decks": _decks(request)})


@ensure_csrf_cookie
def note_types_page(request: HttpRequest) -> HttpResponse:
    return render(request, "note_types.html")


def _decks(request: HttpRequest) -> list[dict[str, Any]]:
    decks = sorted(Deck.objects.owned_by(user_of(request)).live(), key=lambda deck: deck.folded_path)
    return [{"id": deck.pk, "name": deck.name, "search": literal_term("deck", deck.name)} for deck in decks]

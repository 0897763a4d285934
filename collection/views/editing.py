"""The pages for adding notes, browsing cards and editing note types. Their scripts use the API."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.csrf import ensure_csrf_cookie

from core.models import Deck, Job, NoteType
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
    note_types = NoteType.objects.owned_by(user_of(request))
    job = Job.objects.owned_by(user_of(request)).filter(kind="change_note_type").order_by("pk").last()
    context = {
        "job": job,
        # A job that failed after it had begun to move notes has left some of them with the earlier design.
        "unfinished": note_types.filter(pk__in=note_types.values("replaced_by")),
        "shows_error": job
        and job.error
        and note_types.filter(pk=job.arguments["note_type"], modified_ms=job.arguments["version"]).exists(),
    }
    return render(request, "note_types.html", context)


def _decks(request: HttpRequest) -> list[dict[str, Any]]:
    decks = sorted(Deck.objects.owned_by(user_of(request)).live(), key=lambda deck: deck.folded_path)
    return [{"id": deck.pk, "name": deck.name} for deck in decks]

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST

from core.basics.days import now_ms
from core.models import Change, Deck, Job
from core.search.query import literal_term
from core.web.requests import row_from_query, user_of, with_note_editor
from scheduling.models import Practice
from scheduling.queue.deck_counts import deck_summaries
from scheduling.queue.due import Counts
from scheduling.queue.raising_limits import restore_usual_limits


@never_cache  # The browser's Back button must not show the counts from before the last answers.
@ensure_csrf_cookie
def decks_page(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    summaries = deck_summaries(user, now_ms())
    top_level = [summary.counts for summary in summaries if summary.depth == 0]
    context = {
        "summaries": summaries,
        "total": Counts(*map(sum, zip(*top_level, strict=True))),
        "waiting": sum(map(sum, top_level)),
        "has_reading": any(summary.deck.is_reading for summary in summaries),
        "has_changes": Change.objects.owned_by(user).without_imports().exists(),
        "job": Job.objects.owned_by(user).unfinished().filter(kind="import").first(),
    }
    return render(request, "decks.html", context)


@never_cache  # The page includes the server's current time, so a cached copy would be wrong.
@ensure_csrf_cookie
@with_note_editor
def study_page(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    deck = row_from_query(request, "deck", Deck.objects.owned_by(user).live())
    practice = row_from_query(request, "practice", Practice.objects.owned_by(user))
    data = {
        "user": user.pk,
        "now_ms": now_ms(),
        "scope": {name: row.pk for name, row in (("deck", deck), ("practice", practice)) if row},
        "search": practice.search if practice else literal_term("deck", deck.name) if deck else "",
        "two_buttons": user.two_buttons,
        "schedules": practice is None or practice.reschedules,
    }
    return render(request, "study.html", {"deck": deck, "practice": practice, "data": data})


@require_POST
def restore_limits(request: HttpRequest, pk: int) -> HttpResponse:
    deck = get_object_or_404(Deck.objects.owned_by(user_of(request)).live(), pk=pk)
    restore_usual_limits(user_of(request), deck, now_ms=now_ms())
    messages.success(request, "The usual limits apply again.")
    return redirect("deck-options", pk)

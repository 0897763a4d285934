from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST

from core.basics.days import now_ms
from core.models import Deck, Review
from core.search.query import literal_term
from core.web.requests import row_from_query, user_of, with_note_editor
from scheduling.models import Practice
from scheduling.queue.raising_limits import restore_usual_limits

_ANSWERS_OF_A_BEGINNER = 30  # Up to this many answers, the page explains its buttons.


@never_cache  # The browser's Back button must not show a card after its learner has logged out.
@ensure_csrf_cookie
@with_note_editor
def study_page(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    deck = row_from_query(request, "deck", Deck.objects.owned_by(user).live())
    practice = row_from_query(request, "practice", Practice.objects.owned_by(user))
    data = {
        "scope": {name: row.pk for name, row in (("deck", deck), ("practice", practice)) if row},
        "search": practice.search if practice else literal_term("deck", deck.name) if deck else "",
        "two_buttons": user.two_buttons,
        "schedules": practice is None or practice.reschedules,
    }
    is_beginner = not Review.objects.owned_by(user)[_ANSWERS_OF_A_BEGINNER:].exists()
    context = {"deck": deck, "practice": practice, "data": data, "is_beginner": is_beginner}
    return render(request, "study.html", context)


@require_POST
def restore_limits(request: HttpRequest, pk: int) -> HttpResponse:
    deck = get_object_or_404(Deck.objects.owned_by(user_of(request)).live(), pk=pk)
    restore_usual_limits(user_of(request), deck, now_ms=now_ms())
    messages.success(request, "The usual limits apply again.")
    return redirect("deck-options", pk)

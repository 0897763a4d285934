from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie

from core.days import now_ms
from core.models import Deck, Job
from core.requests import user_of
from scheduling.queue.due import Counts
from scheduling.queue.overview import deck_summaries


def decks(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    summaries = deck_summaries(user, now_ms())
    top_level = [summary.counts for summary in summaries if summary.depth == 0]
    context = {
        "summaries": summaries,
        "total": Counts(*map(sum, zip(*top_level, strict=True))),
        "waiting": sum(map(sum, top_level)),
        "job": Job.objects.owned_by(user).unfinished().filter(kind="import").first(),
    }
    return render(request, "decks.html", context)


@never_cache  # The page carries the server's clock.
@ensure_csrf_cookie
def study(request: HttpRequest) -> HttpResponse:
    user, deck = user_of(request), None
    if deck_id := request.GET.get("deck"):
        if not deck_id.isdecimal():
            raise Http404
        deck = get_object_or_404(Deck.objects.owned_by(user).live(), pk=deck_id)
    data = {"user": user.pk, "now_ms": now_ms(), "scope": {"deck": deck.pk} if deck else {}}
    return render(request, "study.html", {"deck": deck, "data": data})

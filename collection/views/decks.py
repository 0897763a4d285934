from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from collection.editing.actions import start_deleting_deck
from collection.editing.decks import create_deck
from collection.editing.sample import add_sample_deck
from collection.views.changes import redirect_to_job
from core.basics.days import now_ms
from core.basics.errors import UserError
from core.models import Deck, Job
from core.models.changes import KEPT_DAYS
from core.web.requests import user_of


@require_POST
def add_deck(request: HttpRequest) -> HttpResponse:
    try:
        create_deck(
            user_of(request),
            request.POST.get("name", ""),
            Deck.Mode.READING if "reading" in request.POST else None,
        )
    except UserError as error:
        messages.error(request, str(error))
    return redirect("today")


@require_POST
def add_sample(request: HttpRequest) -> HttpResponse:
    return redirect(f"{reverse('study')}?deck={add_sample_deck(user_of(request), now_ms=now_ms()).pk}")


@require_POST
def remove_deck(request: HttpRequest, pk: int) -> HttpResponse:
    deck = get_object_or_404(Deck.objects.owned_by(user_of(request)).live(), pk=pk)
    change = start_deleting_deck(user_of(request), deck.pk, now_ms=now_ms())
    if isinstance(change, Job):
        return redirect_to_job(change)
    messages.success(
        request, f"{change.label}. You can restore it under Recent changes for {KEPT_DAYS} days."
    )
    return redirect("today")

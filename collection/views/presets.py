"""The page that lists a learner's presets, where those that no deck uses can be deleted."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from collection.editing.presets import delete_preset, labelled_presets
from core.basics.errors import Conflict
from core.models import Deck, Preset
from core.web.requests import user_of


def presets_page(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    decks = list(Deck.objects.owned_by(user).live().order_by("folded_name").only("name", "preset"))
    rows = [
        (preset, label, [deck for deck in decks if deck.preset_id == preset.pk])
        for preset, label in labelled_presets(user)
    ]
    return render(request, "presets.html", {"rows": rows})


@require_POST
def remove_preset(request: HttpRequest, pk: int) -> HttpResponse:
    preset = get_object_or_404(Preset.objects.owned_by(user_of(request)), pk=pk)
    try:
        delete_preset(user_of(request), preset.pk)
        messages.success(request, f"The preset “{preset}” is deleted.")
    except Conflict as error:
        messages.error(request, str(error))
    return redirect("presets")

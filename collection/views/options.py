"""The page for editing the options of a deck and of its preset."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from collection.editing.decks import change_deck
from collection.editing.presets import change_preset, create_preset
from collection.views.option_forms import DeckForm, PresetForm
from core.basics.errors import InvalidInput
from core.models import Deck, Preset, User
from core.search.query import literal_term
from core.web.requests import user_of
from scheduling.retention.policy import policy_of


def options_page(request: HttpRequest, pk: int) -> HttpResponse:
    user, save = user_of(request), request.POST.get("save")
    deck = get_object_or_404(Deck.objects.owned_by(user).live(), pk=pk)
    deck_form = DeckForm(deck, request.POST if save == "deck" else None)
    preset_form = PresetForm(
        Preset.objects.get(pk=deck.preset_id), request.POST if save in ("preset", "copy") else None
    )
    form = deck_form if save == "deck" else preset_form
    if form.is_valid():
        try:
            messages.success(request, _save(user, deck, form, as_copy=save == "copy"))
            return redirect("deck-options", pk)
        except InvalidInput as error:
            form.add_error(error.field, str(error))
    context = {
        "deck": deck,
        "deck_form": deck_form,
        "preset_form": preset_form,
        "sharing": deck.preset.decks.live().count(),
        "retention": policy_of(user).of_deck(deck),
        "search": literal_term("deck", deck.name),
    }
    return render(request, "deck_options.html", context)


def _save(user: User, deck: Deck, form: DeckForm | PresetForm, *, as_copy: bool) -> str:
    options = form.changes
    if isinstance(form, DeckForm):
        change_deck(user, deck.pk, **options)
        return "The deck is saved."
    if not as_copy:
        change_preset(user, deck.preset_id, **options)
        return "The preset is saved. It applies from each card’s next answer."
    if options["name"] == deck.preset.name:
        options["name"] = deck.name
    preset = create_preset(user, deck.preset, **options)
    change_deck(user, deck.pk, preset=preset)
    return f"This deck now has a preset of its own, “{preset}”."

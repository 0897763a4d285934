"""The page for editing the options of a deck and of its preset. One form saves both."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from collection.editing.decks import replay_decks, save_deck
from collection.editing.presets import change_preset, create_preset
from collection.views.option_forms import DeckForm, PresetForm
from core.basics.errors import InvalidInput
from core.models import Deck, Preset, User
from core.search.query import literal_term
from core.web.requests import row_with_id, user_of
from core.writes.writer import writing
from scheduling.retention.policy import policy_of


def options_page(request: HttpRequest, pk: int) -> HttpResponse:
    """Choosing another preset in the list requests this page with the preset's fields in the query."""
    user, is_saving = user_of(request), request.method == "POST"
    deck = get_object_or_404(Deck.objects.owned_by(user).live(), pk=pk)
    preset_form = _preset_form(deck, request.POST if is_saving else request.GET)
    deck_form = DeckForm(deck, request.POST if is_saving else None)
    deck_form.initial["preset"] = preset_form.instance.pk
    if is_saving and deck_form.is_valid() and preset_form.is_valid():
        as_copy = request.POST.get("save") == "copy"
        if message := _save(user, deck, deck_form, preset_form, as_copy=as_copy):
            messages.success(request, message)
            return redirect("deck-options", pk)
    context = {
        "deck": deck,
        "deck_form": deck_form,
        "preset_form": preset_form,
        "sharing": preset_form.instance.decks.live().count(),
        "retention": policy_of(user).of_deck(deck),
        "search": literal_term("deck", deck.name),
    }
    return render(request, "deck_options.html", context)


def _preset_form(deck: Deck, data: Any) -> PresetForm:
    """Return the form of the preset that is chosen in the list.

    If the fields were filled from another preset, only those that the learner changed are carried over.
    """
    presets = Preset.objects.owned_by(deck.owner_id)
    chosen = row_with_id(presets, data.get("deck-preset") or str(deck.preset_id))
    if not data.get("shown_preset"):
        return PresetForm(chosen, data if "save" in data else None)
    shown = row_with_id(presets, data["shown_preset"])
    return PresetForm(chosen, data) if shown == chosen else PresetForm(shown, data).carried_over_to(chosen)


def _save(
    user: User, deck: Deck, deck_form: DeckForm, preset_form: PresetForm, *, as_copy: bool
) -> str | None:
    """Save both forms and return a message, or save neither and add the error to its form."""
    chosen, options = deck_form.cleaned_data["preset"], preset_form.changes
    form: DeckForm | PresetForm = preset_form
    try:
        with writing(user) as writer:
            if as_copy:
                name = deck_form.cleaned_data["name"] if options["name"] == chosen.name else options["name"]
                preset = create_preset(user, chosen, **options | {"name": name})
            else:
                preset = change_preset(user, chosen.pk, **options)
            form = deck_form
            changes: dict[str, Any] = deck_form.changes | {"preset": preset}
            outdated = save_deck(writer, deck.pk, **changes)
    except InvalidInput as error:
        form.add_error(error.field, str(error))
        return None
    replay_decks(user, outdated)
    if as_copy:
        return f"The deck is saved, and now has a preset of its own, “{preset}”."
    return f"The deck and its preset “{preset}” are saved. Due dates change only as you answer cards."

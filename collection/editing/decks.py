"""Creating, renaming, configuring and deleting decks."""

from typing import Any

from django.db.models import Q

from collection.editing.bulk import delete_cards
from core.content.decks import clean_deck_name, ensure_deck, find_deck, with_subdecks
from core.domain.errors import InvalidInput
from core.models import Card, Change, Deck, NoteType, Preset, User
from core.text.plain import fold
from core.undo.recording import Recorder
from core.writes.chunks import locked
from scheduling.card_state.replaying import replay_collection, schedulers_by_preset
from scheduling.retention.policy import check_retention


def create_deck(user: User, name: str, mode: str | None = None) -> Deck:
    """Without a mode it has its parent's."""
    with locked(user):
        if existing := find_deck(user, name):
            raise InvalidInput("name", f"There is a deck “{existing}” already.")
        deck = ensure_deck(user, name)
        deck.mode = mode or deck.mode
        deck.save(update_fields=["mode"])
        return deck


def change_deck(
    user: User,
    deck_id: int,
    *,
    name: str | None = None,
    preset: Preset | None = None,
    preset_below: bool = False,
    **columns: Any,
) -> Deck:
    """A new full name also moves the deck. With `preset_below`, its subdecks get its preset too."""
    if columns.get("desired_retention") is not None:
        check_retention("desired_retention", columns["desired_retention"])
    with locked(user) as user:
        deck = Deck.objects.owned_by(user).live().get(pk=deck_id)
        if name is not None:
            _rename(user, deck, clean_deck_name(name))
        other_mode = [deck.pk] * (columns.get("mode", deck.mode) != deck.mode)
        vars(deck).update(columns)
        deck.save()
        decks = with_subdecks(deck) if preset_below else Deck.objects.filter(pk=deck.pk)
        models, preset = schedulers_by_preset(user), preset or deck.preset
        other_model = [each.pk for each in decks if models[each.preset_id] != models[preset.pk]]
        decks.update(preset=preset)
    replay_collection(user, lambda _: None, only=Q(deck__in=other_model + other_mode))
    return Deck.objects.get(pk=deck.pk)


def _rename(user: User, deck: Deck, name: str) -> None:
    if (taken := find_deck(user, name)) and taken != deck:
        raise InvalidInput("name", f"There is a deck “{taken}” already.")
    if fold(name).startswith(f"{deck.folded_name}::"):
        raise InvalidInput("name", "A deck cannot be moved into itself.")
    parent, _, own_name = name.rpartition("::")
    name = f"{ensure_deck(user, parent, preset=deck.preset)}::{own_name}" if parent else own_name
    depth, renamed = len(deck.path), {}
    for each in with_subdecks(deck):
        renamed[each.folded_name] = each.name = clean_deck_name("::".join([name, *each.path[depth:]]))
        each.folded_name = fold(each.name)
        each.save(update_fields=["name", "folded_name"])
    deck.name, deck.folded_name = name, fold(name)
    for note_type in NoteType.objects.owned_by(user):  # A template names the deck for its cards.
        if moved := [each for each in note_type.templates if fold(each.get("deck", "")) in renamed]:
            for template in moved:
                template["deck"] = renamed[fold(template["deck"])]
            note_type.save(update_fields=["templates"])


def delete_deck(user: User, deck_id: int, *, now_ms: int) -> Change:
    """With its subdecks and their cards."""
    deck = Deck.objects.owned_by(user).live().get(pk=deck_id)
    recorder, cards = Recorder(user, now_ms), Card.objects.live().filter(deck__in=with_subdecks(deck))
    count = delete_cards(recorder, list(cards.values_list("pk", flat=True)))
    with locked(user):
        count += delete_cards(recorder, list(cards.values_list("pk", flat=True)))  # Added meanwhile.
        recorder.rewrite(
            with_subdecks(deck), ["deleted_ms"], lambda each: setattr(each, "deleted_ms", now_ms)
        )
    return recorder.finish(f"Deleted %s with the deck “{deck}”", count, is_deletion=True)

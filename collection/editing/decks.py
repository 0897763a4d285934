"""Creating, renaming, configuring and deleting decks."""

from typing import Any

from django.db.models import Q

from collection.editing.bulk import delete_cards
from core.basics.errors import InvalidInput
from core.collection_rules.decks import clean_deck_name, ensure_deck, find_deck, with_subdecks
from core.models import Card, Change, Deck, NoteType, Preset, User
from core.text.plain import fold
from core.undo.recording import Recorder
from core.writes.writer import Writer, writing
from scheduling.card_state.replaying import replay_collection, schedulers_by_preset
from scheduling.intervals.step_changes import keeping_places_in_steps
from scheduling.retention.policy import check_retention


def create_deck(user: User, name: str, mode: str | None = None) -> Deck:
    """Create a deck. If `mode` is not given, the deck inherits the mode of its parent."""
    with writing(user) as writer:
        if existing := find_deck(user, name):
            raise InvalidInput("name", f"There is a deck “{existing}” already.")
        deck = ensure_deck(writer, name)
        writer.assign(deck, mode=mode or deck.mode)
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
    """Update a deck and return it.

    `name` is the full name, so changing it can also move the deck. With `preset_below`, the subdecks are
    given the same preset as the deck.
    """
    if columns.get("desired_retention") is not None:
        check_retention("desired_retention", columns["desired_retention"])
    with writing(user) as writer:
        deck = Deck.objects.owned_by(user).live().get(pk=deck_id)
        if name is not None:
            _rename(writer, deck, clean_deck_name(name))
        other_mode = [deck.pk] * (columns.get("mode", deck.mode) != deck.mode)
        writer.assign(deck, **columns)
        decks = with_subdecks(deck) if preset_below else Deck.objects.filter(pk=deck.pk)
        models, preset = schedulers_by_preset(writer.user), preset or deck.preset
        other_model = [each.pk for each in decks if models[each.preset_id] != models[preset.pk]]
        with keeping_places_in_steps(writer, Card.objects.filter(deck__in=decks)):
            writer.update(decks.exclude(preset=preset), preset=preset)
    replay_collection(user, lambda _: None, only=Q(deck__in=other_model + other_mode))
    return Deck.objects.get(pk=deck.pk)


def _rename(writer: Writer, deck: Deck, name: str) -> None:
    user = writer.user
    if (taken := find_deck(user, name)) and taken != deck:
        raise InvalidInput("name", f"There is a deck “{taken}” already.")
    if fold(name).startswith(f"{deck.folded_name}::"):
        raise InvalidInput("name", "A deck cannot be moved into itself.")
    parent, _, own_name = name.rpartition("::")
    name = f"{ensure_deck(writer, parent, preset=deck.preset)}::{own_name}" if parent else own_name
    depth, renamed = len(deck.path), {}
    for each in with_subdecks(deck):
        renamed[each.folded_name] = each.name = clean_deck_name("::".join([name, *each.path[depth:]]))
        each.folded_name = fold(each.name)
        writer.save(each, ["name", "folded_name"])
    deck.name, deck.folded_name = name, fold(name)
    # Templates refer to their target deck by name, so they must be updated too.
    for note_type in NoteType.objects.owned_by(user):
        if moved := [each for each in note_type.templates if fold(each.get("deck", "")) in renamed]:
            for template in moved:
                template["deck"] = renamed[fold(template["deck"])]
            writer.save(note_type, ["templates"])


def delete_deck(user: User, deck_id: int, *, now_ms: int) -> Change:
    """Mark a deck, its subdecks and all their cards as deleted."""
    deck = Deck.objects.owned_by(user).live().get(pk=deck_id)
    recorder, cards = Recorder(user, now_ms), Card.objects.live().filter(deck__in=with_subdecks(deck))
    count = delete_cards(recorder, list(cards.values_list("pk", flat=True)))
    with writing(user) as writer:
        # This second pass deletes any cards that were added during the first.
        count += delete_cards(recorder, list(cards.values_list("pk", flat=True)))
        recorder.assign(writer, with_subdecks(deck), deleted_ms=now_ms)
    return recorder.finish(f"Deleted %s with the deck “{deck}”", count, is_deletion=True)

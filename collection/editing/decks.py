"""Creating, renaming, configuring and deleting decks."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import Q, QuerySet

from collection.editing.bulk import delete_cards
from core.basics.errors import InvalidInput
from core.collection_rules.decks import clean_deck_name, ensure_deck, find_deck, with_subdecks
from core.models import Card, Change, Deck, NoteType, Preset, User
from core.text.plain import fold
from core.undo.recording import Recorder
from core.writes.writer import Writer, writing
from scheduling.card_state.replaying import replay_collection, schedulers_by_preset
from scheduling.fitting.history_changes import queue_model_update
from scheduling.intervals.step_changes import keeping_places_in_steps
from scheduling.retention.policy import check_retention

_ADDED_CARDS_PER_CHUNK = 900


def create_deck(user: User, name: str, mode: str | None = None) -> Deck:
    """Create a deck. If `mode` is not given, the deck inherits the mode of its parent."""
    with writing(user) as writer:
        if existing := find_deck(user, name):
            raise InvalidInput("name", f"There is a deck “{existing}” already.")
        deck = ensure_deck(writer, name)
        writer.assign(deck, mode=mode or deck.mode)
        return deck


def change_deck(user: User, deck_id: int, **changes: Any) -> Deck:
    """Update a deck and return it. `save_deck` describes the changes."""
    with writing(user) as writer:
        outdated = save_deck(writer, deck_id, **changes)
    replay_decks(user, outdated)
    return Deck.objects.get(pk=deck_id)


def save_deck(
    writer: Writer,
    deck_id: int,
    *,
    name: str | None = None,
    preset: Preset | None = None,
    preset_below: bool = False,
    **columns: Any,
) -> list[int]:
    """Update a deck, and return the ids of the decks that the caller must then pass to `replay_decks`.

    `name` is the full name, so changing it can also move the deck. With `preset_below`, the subdecks are
    given the same preset as the deck.
    """
    if columns.get("desired_retention") is not None:
        check_retention("desired_retention", columns["desired_retention"])
    deck = Deck.objects.owned_by(writer.user).live().get(pk=deck_id)
    if name is not None:
        _rename(writer, deck, clean_deck_name(name))
    other_mode = [deck.pk] * (columns.get("mode", deck.mode) != deck.mode)
    writer.assign(deck, **columns)
    decks = with_subdecks(deck) if preset_below else Deck.objects.filter(pk=deck.pk)
    models, preset = schedulers_by_preset(writer.user), preset or deck.preset
    other_model = [each.pk for each in decks if models[each.preset_id] != models[preset.pk]]
    if decks.exclude(preset__ignore_reviews_before=preset.ignore_reviews_before).exists():
        writer.mark_history_rewritten()  # The models now learn from another part of the history.
        queue_model_update(writer.user)
    with keeping_places_in_steps(writer, Card.objects.filter(deck__in=decks)):
        writer.update(decks.exclude(preset=preset), preset=preset)
    return other_model + other_mode


def replay_decks(user: User, deck_ids: Sequence[int]) -> None:
    """Compute the memory states of these decks' cards again, after the decks got another mode or model."""
    replay_collection(user, lambda _: None, only=Q(deck__in=deck_ids))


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
    rename_decks_in_templates(writer, renamed)


def rename_decks_in_templates(writer: Writer, renamed: Mapping[str, str]) -> None:
    """Templates refer to their target deck by name.

    `renamed` gives the new name for each folded earlier one.
    """
    for note_type in NoteType.objects.owned_by(writer.user):
        if moved := [each for each in note_type.templates if fold(each.get("deck", "")) in renamed]:
            for template in moved:
                template["deck"] = renamed[fold(template["deck"])]
            writer.save(note_type, ["templates"])


def cards_below(deck: Deck) -> QuerySet[Card]:
    return Card.objects.live().filter(deck__in=with_subdecks(deck))


def delete_deck(recorder: Recorder, card_ids: Sequence[int], deck: Deck) -> Change:
    """Mark a deck, its subdecks and all their cards as deleted. `card_ids` are the cards that it had."""
    cards = Card.objects.live().only("deleted_ms", "note", "deck")

    def decks() -> QuerySet[Deck]:
        current = Deck.objects.live().filter(pk=deck.pk).first()  # It may be renamed between two chunks.
        return with_subdecks(current) if current else Deck.objects.none()

    def work(writer: Writer, chunk: list[Card]) -> int:
        deck_ids = set(decks().values_list("pk", flat=True))
        return delete_cards(recorder, writer, [card for card in chunk if card.deck_id in deck_ids])

    count = recorder.in_chunks(cards, card_ids, work)
    while True:
        with writing(recorder.user) as writer:
            if added := list(cards.filter(deck__in=decks())[:_ADDED_CARDS_PER_CHUNK]):
                count += delete_cards(recorder, writer, added)
                continue
            recorder.assign(writer, decks(), deleted_ms=recorder.now_ms)
            return recorder.finish(f"Deleted %s with the deck “{deck}”", count, is_deletion=True)

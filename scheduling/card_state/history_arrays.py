"""Reads a learner's answers as arrays."""

from typing import Any

import numpy as np
from django.db.models import BigIntegerField, Count, F, QuerySet
from django.db.models.functions import Coalesce

from core.basics.days import now_ms, to_day
from core.models import Card, Preset, Review, User
from scheduling.card_state.searching import find_cards
from scheduling.memory.history import UNKNOWN, History, Ints


def load_history(user: User) -> History:
    """Return all of the learner's answers as arrays.

    Cards are identified by source id, because source ids are in order of creation and are the same in an
    exported review log.
    """
    answers = Review.objects.owned_by(user).answers()
    reviews = integer_columns(
        answers.values_list("pk", "card", "at_ms", "study_day", "rating", "phase_before", "duration_ms")
    )
    # Note and deck ids from an imported file are made negative, so that they cannot collide with database
    # ids.
    note, deck = (
        Coalesce(name, UNKNOWN - 1 - F(f"source_{name}"), UNKNOWN, output_field=BigIntegerField())
        for name in ("note_id", "deck_id")
    )
    preset = Coalesce("deck__preset_id", UNKNOWN, output_field=BigIntegerField())
    cards, source_ids, notes, decks, presets = integer_columns(
        Card.objects.owned_by(user).order_by("pk").values_list("pk", "source_id", note, deck, preset)
    )
    # An undo of an import may have deleted some of the cards, with their reviews, between the two queries.
    if not (has_card := np.isin(reviews[1], cards)).all():
        reviews = reviews[:, has_card]
    review_id, card, at_ms, day, rating, phase, duration_ms = reviews
    card_index = np.searchsorted(cards, card)
    return History.of(
        review_id=review_id,
        card=source_ids[card_index],
        at_ms=at_ms,
        day=day,
        rating=rating,
        phase=phase,
        duration_ms=duration_ms,
        note=notes[card_index],
        deck=decks[card_index],
        preset=presets[card_index],
    )


def load_training_history(user: User) -> History:
    """Return the answers that models may learn from, without those that the learner or a preset ignores.

    A card that loses its first answers in this way no longer starts as a new card, so `History.complete`
    drops its later answers too. Anki does the same.
    """
    history, presets = load_history(user), Preset.objects.owned_by(user)
    is_ignored = np.zeros(len(history), bool)
    if user.ignore_reviews_before:
        is_ignored |= history.day < to_day(user.ignore_reviews_before)
    if user.ignored_search:
        found = find_cards(user, user.ignored_search, now_ms())
        is_ignored |= np.isin(history.card, list(found.values_list("source_id", flat=True)))
    for preset in presets.exclude(ignore_reviews_before=None):
        assert preset.ignore_reviews_before
        is_covered = (history.preset == preset.pk) | np.isin(history.card, _cards_without_deck(preset))
        is_ignored |= is_covered & (history.day < to_day(preset.ignore_reviews_before))
    return history.select(~is_ignored)


def _cards_without_deck(preset: Preset) -> list[int]:
    """Return the source ids of the deleted cards that follow this preset's date.

    Their own preset is unknown, so they follow the one with the most cards among those of the same import.
    """
    if preset.imported_by_id is None:
        return []
    same_import = {"owner": preset.owner_id, "imported_by": preset.imported_by_id}
    presets = Preset.objects.filter(**same_import).annotate(cards=Count("decks__cards"))
    if preset != presets.order_by("-cards", "pk").first():
        return []
    return list(Card.objects.filter(**same_import, deck=None).values_list("source_id", flat=True))


def integer_columns(rows: QuerySet[Any, Any]) -> Ints:
    """Return the result of a `values_list` query as an integer array with one row for each column."""
    width = len(rows.query.selected or ())
    table: Any = np.fromiter(rows.iterator(), np.dtype((np.int64, width)))
    return np.asarray(table.T)

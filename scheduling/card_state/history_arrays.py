"""Reads a learner's answers, and stores and reads their backtest, as arrays."""

from typing import Any

import numpy as np
from django.db.models import BigIntegerField, F, QuerySet
from django.db.models.functions import Coalesce

from core.models import Card, Review, User
from scheduling.memory.history import UNKNOWN, Floats, History, Ints
from scheduling.models import Backtest


def load_history(user: User) -> History:
    """Return all of the learner's answers as arrays.

    Cards are identified by source id, because source ids are in order of creation and are the same in an
    exported review log.
    """
    answers = Review.objects.owned_by(user).answers()
    review_id, card, at_ms, day, rating, phase, duration_ms = integer_columns(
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


def integer_columns(rows: QuerySet[Any, Any]) -> Ints:
    """Return the result of a `values_list` query as an integer array with one row for each column."""
    width = len(rows.query.selected or ())
    table: Any = np.fromiter(rows.iterator(chunk_size=20_000), np.dtype((np.int64, width)))
    return np.asarray(table.T)


def save_backtest(user: User, review_ids: Ints, predicted: Floats, *, fitted: bool) -> None:
    order = np.argsort(review_ids)
    columns = {
        "review_ids": review_ids[order].astype("<i8").tobytes(),
        "predicted": predicted[order].astype("<f8").tobytes(),
        "fitted": fitted,
    }
    Backtest.objects.update_or_create(learner=user, defaults=columns)


def unpack_backtest(backtest: Backtest) -> tuple[Ints, Floats]:
    return np.frombuffer(backtest.review_ids, "<i8"), np.frombuffer(backtest.predicted, "<f8")

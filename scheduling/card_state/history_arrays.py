"""Reads a learner's answers, and stores and reads their backtest, as arrays."""

from typing import Any

import numpy as np
from django.db.models import BigIntegerField, F, QuerySet
from django.db.models.functions import Coalesce

from core.models import Card, Review, User
from scheduling.memory.history import UNKNOWN, Floats, History, Ints
from scheduling.models import Backtest


def load_history(user: User) -> History:
    """Cards go by their source ids, which are in order of creation and the same in an exported log."""
    answers = Review.objects.owned_by(user).answers()
    review_id, card, at_ms, day, rating, phase, duration_ms = integer_columns(
        answers.values_list("pk", "card", "at_ms", "study_day", "rating", "phase_before", "duration_ms")
    )
    # The ids of a source file must not meet our own, so they count downwards.
    note, deck = (
        Coalesce(name, UNKNOWN - 1 - F(f"source_{name}"), UNKNOWN, output_field=BigIntegerField())
        for name in ("note_id", "deck_id")
    )
    preset = Coalesce("deck__preset_id", UNKNOWN, output_field=BigIntegerField())
    cards, source_ids, notes, decks, presets = integer_columns(
        Card.objects.owned_by(user).order_by("pk").values_list("pk", "source_id", note, deck, preset)
    )
    place = np.searchsorted(cards, card)
    return History.of(
        review_id=review_id,
        card=source_ids[place],
        at_ms=at_ms,
        day=day,
        rating=rating,
        phase=phase,
        duration_ms=duration_ms,
        note=notes[place],
        deck=decks[place],
        preset=presets[place],
    )


def integer_columns(rows: QuerySet[Any, Any]) -> Ints:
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

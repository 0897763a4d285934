"""Computes new due dates for many cards, without saving them."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any, NamedTuple, Self

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet

from core.basics.days import Day
from core.models import Card, Review
from core.vocabulary import Phase, ReviewKind
from scheduling.card_state.card_arrays import CardGroup, concatenated
from scheduling.intervals.fuzz import fuzz_range
from scheduling.memory.history import Ints

PREVIEW_DAYS = 30


class Move(NamedTuple):
    due_day: Day
    interval_days: int

    def apply_to(self, card: Card) -> None:
        interval_days = self.interval_days if card.phase == Phase.REVIEW else card.interval_days
        card.schedule = replace(card.schedule, due_day=self.due_day, due_ms=None, interval_days=interval_days)


def after_moves(groups: Sequence[CardGroup], moves: Mapping[int, Move]) -> list[CardGroup]:
    """Return a copy of the groups in which the cards have the due days and intervals of these moves."""
    moved = []
    for group in groups:
        rows = zip(group.ids.tolist(), group.due_days.tolist(), group.interval_days.tolist(), strict=True)
        due_days, interval_days = np.array([moves.get(pk, own) for pk, *own in rows], np.int64).T
        moved.append(replace(group, due_days=due_days, interval_days=interval_days))
    return moved


@dataclass(frozen=True)
class DueDateMoves:
    """New due dates that have been computed for some cards but not yet saved."""

    today: Day
    moves: dict[int, Move]
    due_before: Ints  # Both arrays cover every card that was considered, including those that do not move.
    due_after: Ints

    @classmethod
    def of(cls, today: Day, groups: Sequence[CardGroup], days: Ints, intervals: Ints | None = None) -> Self:
        """Build the moves from `days`, which holds each card's new due day in the order of `groups`."""
        ids = concatenated(group.ids for group in groups)
        before = concatenated(group.due_days for group in groups)
        if intervals is None:
            intervals = np.maximum(days - concatenated(group.state.day for group in groups), 1)
        rows = np.array([ids, days, intervals]).T[days != before].tolist()
        return cls(today, {pk: Move(*move) for pk, *move in rows}, before, days)

    def summary(self, days_shown: int = PREVIEW_DAYS) -> dict[str, Any]:
        """Return how many cards move earlier or later, and the daily due counts before and after."""
        before, after = (np.maximum(days - self.today, 0) for days in (self.due_before, self.due_after))
        counts = (np.bincount(days, minlength=days_shown)[:days_shown].tolist() for days in (before, after))
        return {
            "cards": len(before),
            "earlier": int((self.due_after < self.due_before).sum()),
            "later": int((self.due_after > self.due_before).sum()),
            **dict(zip(("due_before", "due_after"), counts, strict=True)),
        }


def movable_cards() -> QuerySet[Card]:
    """Return the cards that automatic rescheduling may move.

    These are the unsuspended review cards, except those whose due date was set by hand after their last
    answer, or without any answer.
    """
    by_hand = Review.objects.not_undone().filter(
        card=OuterRef("pk"), kind=ReviewKind.SET_DUE, at_ms__gt=OuterRef("last_answer_ms")
    )
    return Card.objects.filter(~Exists(by_hand), phase=Phase.REVIEW, suspended=False, stability__isnull=False)


def moves_by_model(
    today: Day, groups: Sequence[CardGroup], card_ids: Container[int], spread_days: int, *, only_earlier: bool
) -> DueDateMoves:
    """Compute the due date that the current weights and desired retention give each of these cards.

    A card keeps its due date if that date is within the fuzz range of the ideal interval. Cards that would
    become overdue are spread over the next `spread_days` days, the most overdue first.
    """
    targets = []
    for group in groups:
        columns = (group.ids, group.due_days, group.state.day, group.ideal_days(), group.max_interval_days)
        for pk, due_day, last_day, ideal, longest in zip(
            *(np.asarray(each).tolist() for each in columns), strict=True
        ):
            if pk not in card_ids:
                targets.append(due_day)
                continue
            intervals = fuzz_range(ideal, 1, longest)
            day = last_day + intervals[Random(pk).randrange(len(intervals))]
            stays = due_day - last_day in intervals or max(due_day, day) <= today
            targets.append(due_day if stays or (only_earlier and day > due_day) else day)
    days, due_days = np.array(targets, np.int64), concatenated(group.due_days for group in groups)
    last_days = concatenated(group.state.day for group in groups)
    late = np.flatnonzero((days != due_days) & (days <= today))
    late = late[np.argsort((days - today)[late] / (days - last_days)[late], kind="stable")]
    intervals_kept = days - last_days
    days[late] = np.minimum(today + np.arange(len(late)) * spread_days // max(len(late), 1), due_days[late])
    return DueDateMoves.of(today, groups, days, intervals_kept)

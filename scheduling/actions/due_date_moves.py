"""Computes, previews and applies new due dates for many cards. Each move is logged in the card's history."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any, Self

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet

from core.basics.days import Day, now_ms
from core.jobs.running import JobRun
from core.models import Card, Change, Review, User
from core.undo.recording import Recorder
from core.vocabulary import Phase, ReviewKind
from scheduling.actions.manual_reviews import reschedule_each
from scheduling.card_state.card_arrays import CardGroup, concatenated, groups_of
from scheduling.intervals.fuzz import fuzz_range
from scheduling.memory.history import Ints

PREVIEW_DAYS = 30


@dataclass(frozen=True)
class Move:
    version: int  # The move is skipped if the card no longer has this version.
    due_day: Day
    interval_days: int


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
        ids, versions = (
            concatenated(group.ids for group in groups),
            concatenated(group.versions for group in groups),
        )
        before = concatenated(group.due_days for group in groups)
        if intervals is None:
            intervals = np.maximum(days - concatenated(group.state.day for group in groups), 1)
        rows = np.array([ids, versions, days, intervals]).T[days != before].tolist()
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
    answer.
    """
    by_hand = Review.objects.not_undone().filter(
        card=OuterRef("pk"), kind=ReviewKind.SET_DUE, at_ms__gt=OuterRef("last_answer_ms")
    )
    return Card.objects.filter(~Exists(by_hand), phase=Phase.REVIEW, suspended=False)


def moves_by_model(
    user: User, today: Day, cards: QuerySet[Card] | None = None, *, spread_days: int = 1
) -> DueDateMoves:
    """Compute the due date that the current weights and desired retention give each card.

    A card keeps its due date if that date is within the fuzz range of the ideal interval. Cards that would
    become overdue are spread over the next `spread_days` days, the most overdue first.
    """
    groups, targets = groups_of(user, movable_cards() if cards is None else cards), []
    for group in groups:
        columns = (group.ids, group.due_days, group.state.day, group.ideal_days(), group.max_interval_days)
        for pk, due_day, last_day, ideal, longest in zip(
            *(np.asarray(each).tolist() for each in columns), strict=True
        ):
            intervals = fuzz_range(ideal, 1, longest)
            day = last_day + intervals[Random(pk).randrange(len(intervals))]
            targets.append(due_day if due_day - last_day in intervals or max(due_day, day) <= today else day)
    days, due_days = np.array(targets, np.int64), concatenated(group.due_days for group in groups)
    last_days = concatenated(group.state.day for group in groups)
    late = np.flatnonzero((days != due_days) & (days <= today))
    late = late[np.argsort((days - today)[late] / (days - last_days)[late], kind="stable")]
    intervals_kept = days - last_days
    days[late] = np.minimum(today + np.arange(len(late)) * spread_days // max(len(late), 1), due_days[late])
    return DueDateMoves.of(today, groups, days, intervals_kept)


def apply_moves(recorder: Recorder, new_dates: DueDateMoves, wording: str) -> Change:
    """Save the new due dates as one undoable change, which `wording` describes to the learner."""

    def rule(card: Card) -> None:
        move = new_dates.moves[card.pk]
        interval_days = move.interval_days if card.phase == Phase.REVIEW else card.interval_days
        card.schedule = replace(card.schedule, due_day=move.due_day, due_ms=None, interval_days=interval_days)

    def is_unchanged(card: Card) -> bool:
        return card.version == new_dates.moves[card.pk].version

    return recorder.finish(
        wording, reschedule_each(recorder, list(new_dates.moves), ReviewKind.RESCHEDULE, rule, is_unchanged)
    )


def recorder_for(run: JobRun, *, is_kept: bool = False) -> Recorder:
    def report(done: float) -> None:
        run.report(done, "Moving cards", must_finish=True)

    return Recorder(run.user, now_ms(), key=run.key, is_kept=is_kept, on_progress=report)

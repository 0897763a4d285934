"""Moving many due dates at once, after a preview. Each move leaves a row in its card's history."""

from dataclasses import dataclass, replace
from random import Random
from typing import Any

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet

from core.changes import Recorder
from core.days import Day, now_ms
from core.jobs.running import JobRun
from core.models import Card, Change, Review, User
from core.vocabulary import Phase, ReviewKind
from scheduling.fuzz import fuzz_range
from scheduling.memory.history import Ints
from scheduling.population import groups_of
from scheduling.rescheduling import reschedule_each

PREVIEW_DAYS = 30


@dataclass(frozen=True)
class Move:
    version: int  # A card that has changed since the plan was made stays where it is.
    due_day: Day
    interval_days: int


@dataclass(frozen=True)
class Plan:
    today: Day
    moves: dict[int, Move]
    due_before: Ints  # Of every card that was considered.
    due_after: Ints

    def summary(self) -> dict[str, Any]:
        before, after = (np.maximum(days - self.today, 0) for days in (self.due_before, self.due_after))
        counts = (
            np.bincount(days, minlength=PREVIEW_DAYS)[:PREVIEW_DAYS].tolist() for days in (before, after)
        )
        return {
            "cards": len(before),
            "earlier": int((self.due_after < self.due_before).sum()),
            "later": int((self.due_after > self.due_before).sum()),
            **dict(zip(("due_before", "due_after"), counts, strict=True)),
        }


def movable_cards() -> QuerySet[Card]:
    """Those in review, unless their date was set by hand since they were last answered."""
    by_hand = Review.objects.standing().filter(
        card=OuterRef("pk"), kind=ReviewKind.SET_DUE, at_ms__gt=OuterRef("last_answer_ms")
    )
    return Card.objects.filter(~Exists(by_hand), phase=Phase.REVIEW, suspended=False)


def plan_by_model(user: User, today: Day) -> Plan:
    """Where the weights and retention in force would have put each card. One near enough stays."""
    moves, before, after = {}, [], []
    for group in groups_of(user, movable_cards()):
        columns = (
            group.ids,
            group.versions,
            group.due_days,
            group.trace.day,
            group.ideal_days(),
            group.max_interval_days,
        )
        for pk, version, due_day, last_day, ideal, longest in zip(
            *(np.asarray(each).tolist() for each in columns), strict=True
        ):
            intervals = fuzz_range(ideal, 1, longest)
            interval = intervals[Random(pk).randrange(len(intervals))]
            stays = due_day - last_day in intervals or max(due_day, last_day + interval) <= today
            if not stays:
                moves[pk] = Move(version, max(today, last_day + interval), interval)
            before.append(due_day)
            after.append(due_day if stays else moves[pk].due_day)
    return Plan(today, moves, np.array(before, np.int64), np.array(after, np.int64))


def carry_out(recorder: Recorder, plan: Plan, wording: str) -> Change:
    def rule(card: Card) -> None:
        move = plan.moves[card.pk]
        card.schedule = replace(card.schedule, due_day=move.due_day, interval_days=move.interval_days)

    def is_unchanged(card: Card) -> bool:
        return card.version == plan.moves[card.pk].version

    return recorder.finish(
        wording, reschedule_each(recorder, list(plan.moves), ReviewKind.RESCHEDULE, rule, is_unchanged)
    )


def reschedule_job(run: JobRun) -> dict[str, Any]:
    run.report(0, "Working out the dates")
    recorder = Recorder(
        run.user, now_ms(), key=run.key, on_progress=lambda done: run.report(done, "Moving cards", firm=True)
    )
    change = carry_out(recorder, plan_by_model(run.user, recorder.today), "Rescheduled %s by the model")
    return {"change": change.pk, "moved": change.count}

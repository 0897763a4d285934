"""Adjusts the intervals of answers that are given while an exam or holiday plan is active."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, islice
from math import ceil
from typing import Any

import numpy as np

from core.basics.days import DAY_S, Day
from core.vocabulary import Rating
from scheduling.intervals.transitions import ChooseInterval, Outcome
from scheduling.memory.history import Ints
from scheduling.memory.maths import Number, maximum, where
from scheduling.memory.scheduler import MemoryState, Scheduler
from scheduling.models import StudyPlan

MAX_DAYS_AHEAD = 730
# Reviews moved out of a holiday are spread over this fraction of their interval, so that they do not all fall
# on the day next to the holiday.
_HOLIDAY_SPREAD = 0.2
# An exam's new cards are introduced within this fraction of the remaining days, because a card first seen
# just before the exam would get no review.
_SHARE_FOR_NEW = 0.75


def holidays_in(plans: Sequence[StudyPlan]) -> list[range]:
    return [range(each.first_day, each.last_day + 1) for each in plans if each.kind == StudyPlan.Kind.HOLIDAY]


def study_days(days: Iterable[Day], plans: Sequence[StudyPlan], at_most: int | None = None) -> Ints:
    """Return the given days that are not in a holiday, up to `at_most` of them."""
    away = {day for holiday in holidays_in(plans) for day in holiday}
    return np.fromiter(islice((day for day in days if day not in away), at_most), np.int64)


def new_per_day_for_exam(unseen: int, exam: StudyPlan, plans: Sequence[StudyPlan], today: Day) -> int:
    """Return how many new cards a day it takes to learn them all in time, or 0 if no study day is left."""
    days = len(study_days(range(today, exam.last_day), plans))
    return ceil(unseen / ceil(days * _SHARE_FOR_NEW)) if days else 0


def shortest_wait_for_exam(scheduler: Scheduler, state: MemoryState, exam: StudyPlan) -> Number:
    """Return the fewest days after the last answer at which a Good keeps recall on target until the exam.

    The number is found by bisection, and `state` may hold one card or arrays of cards.
    """
    left = exam.last_day - state.day
    too_early, enough = left * 0, maximum(left - 1, 1)
    for _ in range(12):
        wait = maximum((too_early + enough) // 2, 1)
        lasts = (
            scheduler.recall(
                scheduler.state_after_hypothetical_answer(state, wait, Rating.GOOD), maximum(left - wait, 0)
            )
            >= exam.recall
        )
        too_early, enough = where(lasts, too_early, wait), where(lasts, wait, enough)
    return enough


@dataclass(frozen=True)
class PlanAdjustment:
    plans: Sequence[StudyPlan]
    exams: Sequence[StudyPlan]  # These are the plans of the exams that cover the card.
    scheduler: Scheduler
    today: Day
    choose: ChooseInterval

    def adjusted(
        self, found: Mapping[Rating, Outcome], states: Mapping[Rating, MemoryState]
    ) -> dict[Rating, Outcome]:
        result: dict[Rating, Any] = {}
        for rating, outcome in found.items():
            if outcome.delay_s is None:
                days = self._before_exams(outcome.interval_days, states[rating])
                result[rating] = outcome._replace(interval_days=self._around_holidays(days))
            else:
                days = outcome.delay_s // DAY_S
                later = self._around_holidays(days) - days if days else 0
                result[rating] = outcome._replace(delay_s=outcome.delay_s + later * DAY_S)
        # A worse rating must not give a longer interval. The worse rating's interval is shortened, because
        # lengthening the better one could miss an exam's target recall.
        for worse, better in (
            (Rating.GOOD, Rating.EASY),
            (Rating.HARD, Rating.GOOD),
            (Rating.AGAIN, Rating.HARD),
        ):
            if result[worse].delay_s is result[better].delay_s is None:
                result[worse] = min(result[worse], result[better], key=lambda each: each.interval_days)
        return result

    def _before_exams(self, days: int, state: MemoryState) -> int:
        """Shorten the interval to end before an exam if the card's recall would otherwise miss the target."""
        for exam in self.exams:
            left = exam.last_day - self.today
            if 1 < left <= days and self.scheduler.recall(state, left) < exam.recall:
                # The review waits at least half of the remaining days, because an earlier one would add
                # little stability.
                shortest = max(shortest_wait_for_exam(self.scheduler, state, exam), left // 2)
                days = self.choose(range(shortest, left))
        return days

    def _around_holidays(self, days: int) -> int:
        """Move a due day out of a holiday, to the side that changes the interval by the smaller factor.

        The earlier side is also chosen if the later side would miss an exam.
        """
        holidays, day = holidays_in(self.plans), self.today + days
        if not any(day in each for each in holidays):
            return days
        reach = max(1, round(_HOLIDAY_SPREAD * days))
        before, after = (
            sorted((study_days(outwards, self.plans, reach) - self.today).tolist())
            for outwards in (range(day, self.today, -1), count(day))
        )
        misses_exam = any(days < exam.last_day - self.today <= after[0] for exam in self.exams)
        goes_before = before and (misses_exam or days * days <= before[-1] * after[0])
        side: list[int] = before if goes_before else after
        picked = self.choose(range(side[0], side[-1] + 1))
        return min(side, key=lambda n: abs(n - picked))

"""Simulates what a share's settings would cost a pupil who studies every day."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np

from classes.models import Share
from classes.progress.counting import Figures
from classes.progress.stored import copies_in, current_progress
from core.basics.days import Day
from core.models import Card, Preset, User
from scheduling.card_state.card_arrays import CardGroup, groups_of, imaginary_new_cards
from scheduling.intervals.plan_adjustment import new_per_day_for_exam
from scheduling.memory.simulation.habits import TYPICAL
from scheduling.models import StudyPlan
from scheduling.plans.simulation import PlanSimulation, expected_seconds
from scheduling.retention.policy import setting_of, site_setting

DAYS_WITHOUT_EXAM = 28
_LONGEST_DAYS = 3650
_ROWS_FOR_CHOOSING_A_PUPIL = 100_000


class Cost(NamedTuple):
    cards: int
    seen: int  # The simulated pupil has studied this many of the cards already.
    minutes: float  # This is the mean of a day, until the exam or in the first `DAYS_WITHOUT_EXAM` days.
    most_minutes: float
    most_new_cards: int
    is_limit_exceeded: bool  # The exam needs more new cards a day than the limit allows.
    last_new_day: Day | None  # This is None if there are no new cards, or if they never end.
    recall_at_exam: float | None
    released_too_late: int  # This many cards arrive only on the day of the exam or later.


def cost_of(share: Share, cards: Mapping[int, int], now_ms: int) -> Cost:
    """`cards` has the number of cards in each deck. The share's settings may be unsaved."""
    today, exam_day = share.live_teacher.calendar.day_of(now_ms), share.exam_day or 0
    exam = StudyPlan(last_day=exam_day, recall=share.exam_goal) if exam_day > today else None
    studied, seen = _middle_pupil(share, cards, now_ms)
    releases, arriving = share.release_days(), Counter[Day]()
    for origin, count in cards.items():
        arriving[max(today, releases.get(origin, 0))] += max(0, count - seen.get(origin, 0))
    limit = Preset().new_per_day if share.new_per_day is None else share.new_per_day
    new_counts = list(islice(_new_cards_by_day(arriving, limit, exam, today), _LONGEST_DAYS))
    days = range(today, exam.last_day if exam else today + DAYS_WITHOUT_EXAM)
    retention = (setting_of(share.live_group) or site_setting()).value
    new_cards = imaginary_new_cards(max(1, sum(new_counts[: len(days)])), today, retention)
    simulation, known = PlanSimulation([*studied, new_cards]), sum(len(group.ids) for group in studied)
    minutes = []
    for day in days:
        reviews = np.flatnonzero(simulation.due[:known] <= day)
        new = np.arange(known, known + sum(new_counts[day - today : day - today + 1]))
        seconds = expected_seconds(TYPICAL, simulation.recall(reviews, day)).sum()
        simulation.answer(reviews, day)
        minutes.append((seconds + simulation.learn(new, day, TYPICAL)) / 60)
        known += len(new)
        if exam:
            answered = np.arange(known) if day == today else np.concatenate([reviews, new])
            simulation.review_before_exam(answered, exam, day, last_chance=days[-1])
    total = sum(cards.values())
    return Cost(
        cards=total,
        released_too_late=sum(count for day, count in arriving.items() if exam and day >= exam.last_day),
        seen=total - arriving.total(),
        minutes=float(np.mean(minutes)),
        most_minutes=float(max(minutes)),
        most_new_cards=max(new_counts, default=0),
        is_limit_exceeded=max(new_counts, default=0) > limit,
        last_new_day=today + len(new_counts) - 1 if 0 < len(new_counts) < _LONGEST_DAYS else None,
        recall_at_exam=min(1, float(simulation.recall(np.arange(known), exam.last_day).sum()) / max(1, total))
        if exam
        else None,
    )


def _new_cards_by_day(
    arriving: Counter[Day], limit: int, exam: StudyPlan | None, today: Day
) -> Iterator[int]:
    """Yield the number of new cards for each day from today, until none is left."""
    left, available, day = arriving.total(), 0, today
    planned = new_per_day_for_exam(arriving[today], exam, [], today) if exam else 0
    while left:
        available += arriving[day]
        for_exam = (
            max(planned, new_per_day_for_exam(available, exam, [], day))
            if exam and day < exam.last_day
            else 0
        )
        yield (count := min(available, max(limit, for_exam)))
        left, available, day = left - count, available - count, day + 1


def _middle_pupil(
    share: Share, cards: Mapping[int, int], now_ms: int
) -> tuple[list[CardGroup], dict[int, int]]:
    """Return the studied cards of the pupil who has seen the median number, and that number for each deck."""
    copies = list(copies_in([share])) if share.pk else []
    sizes = {share.pk: sum(cards.values())}
    progress, _ = current_progress(copies, now_ms, cards=sizes, most_rows=_ROWS_FOR_CHOOSING_A_PUPIL)
    seen = {
        pk: {origin: deck.seen for origin, deck in Figures.of(each).decks.items()}
        for pk, each in progress.items()
    }
    if not (
        ranked := sorted(
            (copy for copy in copies if copy.pk in seen), key=lambda copy: sum(seen[copy.pk].values())
        )
    ):
        return [], {}
    middle = ranked[len(ranked) // 2]
    own = Card.objects.live().filter(class_links__copy=middle, class_links__is_withdrawn=False)
    return groups_of(User.objects.get(pk=middle.pupil_id), own), seen[middle.pk]

"""Reads a learner's streak and pace from their daily sums."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from analytics.dashboard.day_sums import DaySums
from core.basics.days import Day
from core.models import User
from scheduling.intervals.plan_adjustment import holidays_in
from scheduling.models import StudyPlan

# These are about what the typical answer times of fsrs-rs add up to, learning and relearning steps included.
_TYPICAL_NEW_CARD_S, _TYPICAL_REVIEW_S = 40, 15
_WEIGHT_OF_TYPICAL = 10  # The typical times count as this many cards.
_RECENT_STUDY_DAYS = 30


class Streak(NamedTuple):
    current: int
    longest: int


class Pace(NamedTuple):
    """The seconds that one card takes on a day, including its repeats on that day."""

    new_card_s: float
    review_s: float

    def minutes(self, *, new: int = 0, reviews: float = 0) -> int:
        return max(1, round((new * self.new_card_s + reviews * self.review_s) / 60))


def days_away(user: User) -> set[Day]:
    """Return the days of the learner's past and future holidays."""
    plans = StudyPlan.objects.owned_by(user).filter(kind=StudyPlan.Kind.HOLIDAY, change__undone=False)
    return {day for holiday in holidays_in(list(plans)) for day in holiday}


def streak_of(study_days: Sequence[Day], today: Day, away: Container[Day]) -> Streak:
    """Count days of study in a row. A streak ends when a whole day passes without study or holiday."""

    def is_broken(last: Day, day: Day) -> bool:
        return any(each not in away for each in range(last + 1, day))

    run = longest = 0
    for index, day in enumerate(study_days):
        run = 1 if not index or is_broken(study_days[index - 1], day) else run + 1
        longest = max(longest, run)
    return Streak(0 if not study_days or is_broken(study_days[-1], today) else run, longest)


def pace_of(sums: DaySums) -> Pace:
    recent = slice(-_RECENT_STUDY_DAYS, None)
    kinds = (
        (sums.learning_ms, sums.timed_new_cards, _TYPICAL_NEW_CARD_S),
        (sums.review_ms, sums.timed_reviews, _TYPICAL_REVIEW_S),
    )
    return Pace(
        *(
            float(ms[recent].sum() / 1000 + _WEIGHT_OF_TYPICAL * typical_s)
            / (cards[recent].sum() + _WEIGHT_OF_TYPICAL)
            for ms, cards, typical_s in kinds
        )
    )

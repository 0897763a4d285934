"""Explains the result of a fit to the learner in plain words."""

from typing import NamedTuple

import numpy as np

from core.basics.days import DAY_MS
from core.models import Card, User
from core.vocabulary import Phase, Rating
from scheduling.card_state.card_arrays import groups_of
from scheduling.card_state.memory_columns import scheduler_of
from scheduling.card_state.replaying import schedulers_by_preset
from scheduling.memory.history import History

_NOTICEABLE_REVIEW_CHANGE = 0.03
_NOTICEABLE_INTERVAL_RATIO = 1.25


class Workload(NamedTuple):
    """Two figures that summarise how much study a set of weights demands."""

    reviews_a_day: float  # This assumes that every review card has its ideal interval.
    # This is a new card's interval at 90% retention after Good on its first day and Good on the next.
    new_card_days: float


def workload_of(user: User) -> Workload:
    groups = groups_of(user, Card.objects.filter(phase=Phase.REVIEW, suspended=False))
    schedulers = list(schedulers_by_preset(user).values()) or [scheduler_of(user.active_parameters)]
    scheduler = max(groups, key=lambda group: len(group.ids)).scheduler if groups else schedulers[0]
    new_card = scheduler.after(scheduler.after(None, Rating.GOOD, 0, 0), Rating.GOOD, DAY_MS, 1)
    load = sum(float((1 / group.ideal_days()).sum()) for group in groups)
    return Workload(load, float(scheduler.days_until(new_card, 0.9)))


def what_changed(before: Workload, after: Workload) -> str:
    ratio = after.new_card_days / before.new_card_days
    change = after.reviews_a_day / before.reviews_a_day - 1 if before.reviews_a_day else 0
    # New and older cards can change in opposite directions. Without the second clause, the sentence about
    # new cards would seem to contradict the one about the number of reviews.
    if ratio > _NOTICEABLE_INTERVAL_RATIO:
        older = ", but forget older ones sooner" * (change >= _NOTICEABLE_REVIEW_CHANGE)
        memory = f"You keep new cards longer than we assumed{older}."
    elif ratio < 1 / _NOTICEABLE_INTERVAL_RATIO:
        older = ", but keep older ones longer" * (change <= -_NOTICEABLE_REVIEW_CHANGE)
        memory = f"You forget new cards sooner than we assumed{older}."
    else:
        memory = "You keep new cards about as long as we assumed."
    if not before.reviews_a_day:
        return memory
    if abs(change) < _NOTICEABLE_REVIEW_CHANGE:
        return f"{memory} Over all your cards, the number of reviews stays about the same."
    if change > 1:
        return (
            f"{memory} Your desired retention will take about {1 + change:.1f} times as many reviews. "
            "A lower one would ease that."
        )
    direction = "more" if change > 0 else "fewer"
    return f"{memory} Over all your cards, expect about {abs(change):.0%} {direction} reviews."


def warnings_about(history: History) -> list[str]:
    """Return a warning if the learner seems to press Hard for cards that they forgot.

    Only the last 1,000 reviews are checked, so the warning goes away when the habit changes.
    """
    ratings = history.rating[history.targets[-1000:]]
    again, hard = (
        float(np.mean(ratings == each)) if len(ratings) >= 50 else 0 for each in (Rating.AGAIN, Rating.HARD)
    )
    if hard < 0.1 or again > min(0.02, hard / 8):
        return []
    return [
        f"You press Hard on {hard:.0%} of reviews and Again on {again:.1%}. Hard means that you remembered. "
        "If you press it when you forgot, the model takes your memory for better than it is, and intervals "
        "grow too long: use Again for those."
    ]

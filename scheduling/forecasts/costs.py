"""Reads stored forecasts, and starts jobs to replace the stale ones."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from django.db.models import Count, Q, QuerySet

from core.jobs.queueing import start_job
from core.models import ChangeFeed, Deck, Job, User
from scheduling.memory.history import Floats
from scheduling.models import Forecast
from scheduling.retention.policy import LearnerChoice, Policy

HORIZON_DAYS = 365
RETENTIONS = tuple(percent / 100 for percent in range(70, 100))
_NEAR_OPTIMUM_RATIO = (
    1.03  # A retention is near the optimum if it costs at most this multiple of the lowest cost.
)
_FLAT_SPAN = 0.075
_OPTIONS = (
    *("pk", "name", "mode", "desired_retention", "new_per_day", "reviews_per_day"),
    *(
        f"preset__{name}"
        for name in ("desired_retention", "new_per_day", "reviews_per_day", "pinned_parameters")
    ),
    *(f"preset__{name}" for name in ("learn_steps_s", "relearn_steps_s", "max_interval_days")),
)


class Cost(NamedTuple):
    """The simulated result of studying at one desired retention.

    `reviews` and `minutes` are daily averages. `known` (the sum of all cards' recall) and `waiting` (the due
    cards left unstudied) are measured on the last simulated day.
    """

    reviews: float = 0
    minutes: float = 0
    known: float = 0
    waiting: float = 0
    made_due: float = 0  # This many cards would become due today if the cards were rescheduled.

    @property
    def is_over_limit(self) -> bool:
        return self.waiting > max(self.reviews, 1)


class Optimum(NamedTuple):
    """The retention that takes the least time per card remembered, and the range that is nearly as good."""

    retention: float
    lowest: float
    highest: float

    @property
    def is_flat(self) -> bool:
        return self.highest - self.lowest > _FLAT_SPAN

    @property
    def is_at_bound(self) -> bool:
        return self.retention in (RETENTIONS[0], RETENTIONS[-1])


@dataclass(frozen=True)
class CostCurves:
    """A learner's forecast, with one `Cost` for each of `RETENTIONS` and each `LearnerChoice`.

    Decks with the same `LearnerChoice` are summed, because any policy gives them the same desired retention.
    """

    by_choice: dict[LearnerChoice, Floats]

    @classmethod
    def of(cls, forecast: Forecast) -> Self:
        return cls({LearnerChoice(*each["choice"]): np.array(each["costs"]) for each in forecast.curves})

    def at(self, retentions: Mapping[LearnerChoice, Floats]) -> Floats:
        """Return one row of `Cost` values for each scenario, summed over all decks.

        `retentions` maps each choice to an array that holds its desired retention in each scenario.
        """
        parts = [
            [np.interp(retentions[choice], RETENTIONS, column) for column in costs.T]
            for choice, costs in self.by_choice.items()
        ]
        return np.asarray(np.sum(parts, axis=0).T)

    def under(self, policy: Policy) -> Cost:
        return Cost(*self.at({each: np.array([policy.in_force(each).value]) for each in self.by_choice})[0])

    @property
    def uniform(self) -> list[Cost]:
        """The total cost at each of `RETENTIONS`, if all decks use that retention."""
        total = sum(self.by_choice.values(), np.zeros((len(RETENTIONS), len(Cost._fields))))
        return [Cost(*row) for row in total.tolist()]


def optimum_of(costs: list[Cost]) -> Optimum | None:
    """Return the retention that takes the least time per card remembered, or None if no card is remembered.

    A retention is skipped if the daily limits leave its reviews undone, because its cost is then understated.
    """
    prices = {
        retention: cost.minutes / cost.known
        for retention, cost in zip(RETENTIONS, costs, strict=True)
        if cost.known and cost.waiting <= costs[0].waiting + 0.01 * cost.known
    }
    if not prices:
        return None
    best = min(prices, key=prices.__getitem__)
    near = [retention for retention, price in prices.items() if price <= _NEAR_OPTIMUM_RATIO * prices[best]]
    return Optimum(best, near[0], near[-1])


def input_hashes(learners: QuerySet[User], now_ms: int) -> dict[int, str]:
    """Return a hash of each learner's forecast inputs: the day, history, weights, options and card counts.

    A stored forecast is stale when its `basis` differs from this hash.
    """
    options = defaultdict(list)
    decks = Deck.objects.live().filter(owner__in=learners).order_by("pk")
    size = Count("cards", filter=Q(cards__deleted_ms=None))
    for owner_id, *row in decks.annotate(size=size).values_list("owner", "size", *_OPTIONS):
        options[owner_id].append(row)
    feeds = ChangeFeed.objects.filter(learner__in=learners)
    revisions = {pk: sources for pk, *sources in feeds.values_list("pk", *Forecast.SOURCES)}

    def basis(user: User) -> str:
        own = (user.calendar.day_of(now_ms), revisions.get(user.pk), user.new_ignores_review_limit)
        return hashlib.sha256(repr((*own, options[user.pk])).encode()).hexdigest()

    return {user.pk: basis(user) for user in learners}


def refresh_forecasts(learners: QuerySet[User], now_ms: int) -> list[Job]:
    """Start a job for each learner whose forecast is stale, and return all unfinished forecast jobs.

    A job that failed or was cancelled is not retried until the forecast's inputs change.
    """
    stored = dict(Forecast.current().filter(learner__in=learners).values_list("learner", "basis"))
    stale = {pk: basis for pk, basis in input_hashes(learners, now_ms).items() if stored.get(pk) != basis}
    jobs = Job.objects.filter(kind="forecast", owner__in=learners)
    busy = set(jobs.unfinished().values_list("owner", flat=True))
    ended = jobs.filter(status__in=[Job.Status.FAILED, Job.Status.CANCELLED])
    given_up = {
        pk
        for pk, arguments in ended.values_list("owner", "arguments")
        if arguments.get("basis") == stale.get(pk)
    }
    wanted = stale.keys() - busy - given_up
    for learner in learners:
        if learner.pk in wanted:
            start_job(learner, "forecast", basis=stale[learner.pk])
    return list(jobs.unfinished())

"""What each position of an admin's slider would do to the learners under it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scheduling.forecasts.costs import RETENTIONS, Cost, Curves
from scheduling.memory.history import Floats
from scheduling.models import Forecast
from scheduling.retention.policy import Choice, Policy, Scope, Setting, learners_in, policies_of

_HARDEST_HIT = 5
_NOTICEABLE_MINUTES = 0.05


class Hit(NamedTuple):
    name: str
    before: Cost
    after: Cost


class Effect(NamedTuple):
    setting: Setting
    mean: Cost
    affected: int
    hardest_hit: list[Hit]


@dataclass(frozen=True)
class Effects:
    learners: int  # With cards and a forecast.
    now: Cost
    positions: list[Effect]


def effects_on(scope: Scope, bounds: Setting) -> Effects | None:
    """None while no learner has a forecast. `bounds` holds the site's minimum and maximum."""
    values = [value for value in RETENTIONS if bounds.minimum <= value <= bounds.maximum] or [bounds.minimum]
    settings = [bounds._replace(value=value, locked=locked) for locked in (False, True) for value in values]
    learners = learners_in(scope)
    policies, known = policies_of(learners), dict[str, Floats]()

    def retentions(policy: Policy, choice: Choice) -> Floats:
        """Now, and under each setting. Most learners share their policy with many."""
        if (key := repr((policy, choice))) not in known:
            changed = (policy.with_setting(scope, setting) for setting in settings)
            known[key] = np.array([each.in_force(choice).value for each in (policy, *changed)])
        return known[key]

    names, rows = [], []
    for forecast in (
        Forecast.objects.filter(learner__in=learners).select_related("learner").order_by("learner")
    ):
        curves, policy = Curves.of(forecast), policies[forecast.learner_id]
        if curves.by_choice:
            names.append(forecast.learner.username)
            rows.append(curves.at({choice: retentions(policy, choice) for choice in curves.by_choice}))
    if not rows:
        return None
    now, *after = np.array(rows).swapaxes(0, 1)
    positions = [_effect(setting, names, now, costs) for setting, costs in zip(settings, after, strict=True)]
    return Effects(len(names), Cost(*now.mean(axis=0)), positions)


def _effect(setting: Setting, names: Sequence[str], before: Floats, after: Floats) -> Effect:
    change = np.abs(Cost(*after.T).minutes - Cost(*before.T).minutes)
    hardest = [
        place
        for place in np.argsort(-change, kind="stable")[:_HARDEST_HIT]
        if change[place] > _NOTICEABLE_MINUTES
    ]
    hits = [Hit(names[place], Cost(*before[place]), Cost(*after[place])) for place in hardest]
    return Effect(setting, Cost(*after.mean(axis=0)), int((after != before).any(axis=1).sum()), hits)

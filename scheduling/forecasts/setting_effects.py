"""Predicts how each value of an admin's retention slider would change the affected learners' workload."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scheduling.forecasts.costs import RETENTIONS, Cost, CostCurves
from scheduling.memory.history import Floats
from scheduling.models import Forecast
from scheduling.retention.policy import LearnerChoice, Policy, Scope, Setting, learners_in, policies_of

_MOST_AFFECTED_SHOWN = 5
_NOTICEABLE_MINUTES = 0.05


class LearnerEffect(NamedTuple):
    """One learner's forecast under the current setting and under a proposed one."""

    name: str
    before: Cost
    after: Cost


class Effect(NamedTuple):
    setting: Setting
    mean: Cost
    affected: int
    most_affected: list[LearnerEffect]
    most_made_due: float  # This is the largest `made_due` of any one learner.


@dataclass(frozen=True)
class Effects:
    learners: int  # This counts only the learners who have cards and a forecast.
    now: Cost
    positions: list[Effect]


def effects_on(scope: Scope, bounds: Setting) -> Effects | None:
    """Return the effect of each possible setting of `scope`, or None if no learner has a forecast yet.

    `bounds` holds the site's minimum and maximum retention.
    """
    values = [value for value in RETENTIONS if bounds.minimum <= value <= bounds.maximum] or [bounds.minimum]
    settings = [bounds._replace(value=value, locked=locked) for locked in (False, True) for value in values]
    learners = learners_in(scope)
    policies, known = policies_of(learners), dict[str, Floats]()

    def retentions(policy: Policy, choice: LearnerChoice) -> Floats:
        """Return the retention under the current policy, followed by the retention under each setting.

        The result is cached, because many learners have the same policy.
        """
        if (key := repr((policy, choice))) not in known:
            changed = (policy.with_setting(scope, setting) for setting in settings)
            known[key] = np.array([each.in_force(choice).value for each in (policy, *changed)])
        return known[key]

    names, rows = [], []
    for forecast in (
        Forecast.current().filter(learner__in=learners).select_related("learner").order_by("learner")
    ):
        curves, policy = CostCurves.of(forecast), policies[forecast.learner_id]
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
    largest = [
        index
        for index in np.argsort(-change, kind="stable")[:_MOST_AFFECTED_SHOWN]
        if change[index] > _NOTICEABLE_MINUTES
    ]
    most_affected = [
        LearnerEffect(names[index], Cost(*before[index]), Cost(*after[index])) for index in largest
    ]
    affected = int((after != before).any(axis=1).sum())
    return Effect(
        setting, Cost(*after.mean(axis=0)), affected, most_affected, Cost(*after.max(axis=0)).made_due
    )

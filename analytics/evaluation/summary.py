"""Many scores as one comparison: means with intervals, and who beats whom."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import scipy  # It loads `scipy.stats` on first use, which takes most of a second.

from analytics.evaluation.catalogue import MODELS
from analytics.evaluation.intervals import mean_intervals
from analytics.evaluation.scoring import CURVE_DAYS, Score
from scheduling.memory.history import Floats
from scheduling.memory.model import Model

METRICS = ("log_loss", "rmse_bins", "auc")
SIGNIFICANT = 0.01


class Mean(NamedTuple):
    value: float | None = None
    low: float | None = None
    high: float | None = None


class Duel(NamedTuple):
    wins: float  # The share of units in which the first has the lower log loss. A tie counts half.
    p_value: float  # Of Wilcoxon's signed-rank test.


@dataclass(frozen=True)
class Standing:
    model: type[Model]
    unweighted: dict[str, Mean]
    weighted: dict[str, Mean]
    behind: Mean  # In log loss, paired with the best of its kind: review-time models, or the others.
    duels: dict[str, Duel]
    bins: list[tuple[int, float, float]]  # Reviews, mean prediction, share recalled.
    curve: dict[int, float]  # Recall by days: the median among learners.
    weights: dict[str, int]  # Of a neural model: how many learners were scored with those of each source.


@dataclass(frozen=True)
class Summary:
    learners: int
    reviews: int
    units: int  # What intervals and tests count: learners or, if there is only one, stretches of time.
    standings: list[Standing]  # Best first, and review-time models last.

    def of_kind(self, *, at_review_time: bool) -> list[Standing]:
        return [each for each in self.standings if each.model.at_review_time == at_review_time]

    def as_json(self) -> dict[str, Any]:
        def means(found: dict[str, Mean]) -> dict[str, Any]:
            intervals = {metric: None if m.low is None else [m.low, m.high] for metric, m in found.items()}
            return {metric: mean.value for metric, mean in found.items()} | {"intervals": intervals}

        return {
            each.model.name: means(each.unweighted)
            | {
                "weighted": means(each.weighted),
                "at_review_time": each.model.at_review_time,
                "weights": dict(each.weights),
                "superiority": {other: duel._asdict() for other, duel in each.duels.items()},
            }
            for each in self.standings
        }


def summarise(learners: Sequence[Mapping[str, Score]]) -> Summary:
    """Of the models that every learner has a score for, so that all are judged on the same reviews."""
    names = [name for name in MODELS if all(name in scores for scores in learners)]
    tables = {
        metric: np.array([[dict(scores[name])[metric] for name in names] for scores in learners], float)
        for metric in METRICS
    }
    sizes = np.array([scores[names[0]]["n"] for scores in learners], float)
    unweighted = {metric: _means(table, np.ones(len(sizes))) for metric, table in tables.items()}
    weighted = {metric: _means(table, sizes) for metric, table in tables.items()}
    losses, unit_weights = tables["log_loss"], np.ones(len(sizes))
    if len(learners) == 1:
        counts, sums = np.array([learners[0][name]["stretches"] for name in names]).transpose(1, 2, 0)
        losses, unit_weights = sums / counts, counts[:, 0]
        unweighted["log_loss"] = weighted["log_loss"] = _means(losses, unit_weights)

    late = [MODELS[name].at_review_time for name in names]
    order = sorted(range(len(names)), key=lambda index: (late[index], tables["log_loss"][:, index].mean()))
    leaders = [next(best for best in order if late[best] == is_late) for is_late in late]
    behind, duels = _means(losses - losses[:, leaders], unit_weights), _duels(names, losses)
    standings = [
        Standing(
            MODELS[names[index]],
            {metric: means[index] for metric, means in unweighted.items()},
            {metric: means[index] for metric, means in weighted.items()},
            behind[index],
            duels[names[index]],
            *_pooled([scores[names[index]] for scores in learners]),
            Counter(filter(None, (scores[names[index]].get("weights") for scores in learners))),
        )
        for index in order
    ]
    return Summary(len(learners), int(sizes.sum()), len(losses), standings)


def _means(table: Floats, weights: Floats) -> list[Mean]:
    known = ~np.isnan(table).any(axis=1)  # A learner who never forgot has no AUC.
    table, weights = table[known], weights[known]
    if len(table) < 2:
        return [Mean(*column) for column in table.T.tolist()]
    means, limits = np.average(table, axis=0, weights=weights), mean_intervals(table, weights)
    return [Mean(mean, *pair) for mean, pair in zip(means.tolist(), limits.tolist(), strict=True)]


def _duels(names: list[str], losses: Floats) -> dict[str, dict[str, Duel]]:
    duels: dict[str, dict[str, Duel]] = {name: {} for name in names}
    for (one, own), (other, theirs) in combinations(zip(names, losses.T, strict=True), 2):
        leads = (theirs - own)[theirs != own]
        wins = 0.5 + float(np.sign(leads).sum()) / len(own) / 2
        p_value = float(scipy.stats.wilcoxon(leads).pvalue) if len(leads) > 1 else 1.0
        duels[one][other], duels[other][one] = Duel(wins, p_value), Duel(1 - wins, p_value)
    return duels


def _pooled(scores: list[Score]) -> tuple[list[tuple[int, float, float]], dict[int, float]]:
    totals = np.sum([score["bins"] for score in scores], axis=0).T.tolist()
    curves = [score["curve"] for score in scores if score["curve"]]
    return (
        [(int(n), predicted / n, passes / n) for n, predicted, passes in totals if n],
        dict(zip(CURVE_DAYS, np.median(curves, axis=0).tolist(), strict=True)) if curves else {},
    )

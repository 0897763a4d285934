"""Combines many scores into one comparison, with means, confidence intervals and pairwise tests."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from analytics.evaluation.catalogue import MODELS
from analytics.evaluation.confidence_intervals import mean_intervals
from analytics.evaluation.distributions import signed_rank_p_value
from analytics.evaluation.scoring import CURVE_DAYS, Score
from scheduling.memory.history import Floats
from scheduling.memory.model import Model

METRICS = ("log_loss", "rmse_bins", "auc")
SIGNIFICANCE_LEVEL = 0.01


class Mean(NamedTuple):
    value: float | None = None
    low: float | None = None
    high: float | None = None


class PairwiseResult(NamedTuple):
    """The comparison of one model with another, over learners or periods of time."""

    # This is the share of units in which the first model has the lower log loss. A tie counts as half.
    wins: float
    p_value: float  # The p-value comes from Wilcoxon's signed-rank test.


@dataclass(frozen=True)
class ModelResult:
    """The results of one model in a comparison."""

    model: type[Model]
    unweighted: dict[str, Mean]
    weighted: dict[str, Mean]
    # This is the paired difference in log loss from the best model of the same group. Models that predict at
    # review time form one group, and all other models form the other.
    behind: Mean
    pairwise: dict[str, PairwiseResult]
    # Each bin holds the number of reviews, the mean prediction and the share recalled.
    bins: list[tuple[int, float, float]]
    curve: dict[int, float]  # This maps elapsed days to the median predicted recall over the learners.
    # For a neural model, this counts the learners that were scored with each source of pretrained weights.
    weights: dict[str, int]


@dataclass(frozen=True)
class Summary:
    learners: int
    reviews: int
    # This is the sample size of the intervals and tests: the number of learners or, for a single learner, the
    # number of periods of time.
    units: int
    # The best model comes first, except that models that predict at review time come after all others.
    standings: list[ModelResult]

    def of_kind(self, *, at_review_time: bool) -> list[ModelResult]:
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
                "superiority": {other: pair._asdict() for other, pair in each.pairwise.items()},
            }
            for each in self.standings
        }


def summarise(learners: Sequence[Mapping[str, Score]], models: Mapping[str, type[Model]] = MODELS) -> Summary:
    """Return the comparison of the models that have a score for every learner.

    Other models are left out, so that all models are compared on the same reviews.
    """
    names = [name for name in models if all(name in scores for scores in learners)]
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

    is_review_time = [models[name].at_review_time for name in names]
    order = sorted(
        range(len(names)), key=lambda index: (is_review_time[index], tables["log_loss"][:, index].mean())
    )
    leaders = [next(best for best in order if is_review_time[best] == group) for group in is_review_time]
    behind, pairwise = _means(losses - losses[:, leaders], unit_weights), _pairwise_results(names, losses)
    standings = [
        ModelResult(
            models[names[index]],
            {metric: means[index] for metric, means in unweighted.items()},
            {metric: means[index] for metric, means in weighted.items()},
            behind[index],
            pairwise[names[index]],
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


def _pairwise_results(names: list[str], losses: Floats) -> dict[str, dict[str, PairwiseResult]]:
    pairwise: dict[str, dict[str, PairwiseResult]] = {name: {} for name in names}
    for (one, own), (other, theirs) in combinations(zip(names, losses.T, strict=True), 2):
        leads = (theirs - own)[theirs != own]
        wins = 0.5 + float(np.sign(leads).sum()) / len(own) / 2
        p_value = signed_rank_p_value(leads) if len(leads) > 1 else 1.0
        pairwise[one][other], pairwise[other][one] = (
            PairwiseResult(wins, p_value),
            PairwiseResult(1 - wins, p_value),
        )
    return pairwise


def _pooled(scores: list[Score]) -> tuple[list[tuple[int, float, float]], dict[int, float]]:
    totals = np.sum([score["bins"] for score in scores], axis=0).T.tolist()
    curves = [score["curve"] for score in scores if score["curve"]]
    return (
        [(int(n), predicted / n, passes / n) for n, predicted, passes in totals if n],
        dict(zip(CURVE_DAYS, np.median(curves, axis=0).tolist(), strict=True)) if curves else {},
    )

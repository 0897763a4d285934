from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn.metrics import log_loss, roc_auc_score

from analytics.evaluation.backtest import BenchmarkBacktester
from analytics.evaluation.catalogue import MODELS
from analytics.evaluation.confidence_intervals import mean_intervals
from analytics.evaluation.protocol import TooLittleHistory, prepare_history
from analytics.evaluation.scoring import score
from analytics.evaluation.summary import summarise
from scheduling.memory import metrics
from scheduling.memory.history import History
from tests.support.files import golden
from tests.support.fsrs_peer import FsrsRs
from tests.support.histories import history_of, real_history, simulated_history

PIPELINE = golden("pipeline.json")


@pytest.fixture(scope="module")
def backtester():
    log = {name: np.array(column) for name, column in PIPELINE["log"].items()}
    history = History.of(
        review_id=(order := np.arange(len(log["card"])) + 1),
        card=log["card"],
        at_ms=order,
        day=log["elapsed_days"],
        rating=log["rating"],
        phase=np.where(log["elapsed_days"] < 0, 0, 2),
    )
    return BenchmarkBacktester(
        prepare_history(replace(history, day=np.cumsum(history.day)), outlier_filter=True)
    )


def scored(backtester, name):
    return score(backtester, MODELS[name], backtester.predict(MODELS[name]))


def test_the_same_targets_are_selected_as_in_srs_benchmark(backtester):
    history = backtester.history
    assert list(history.review_id[history.targets]) == PIPELINE["targets"]
    assert len(backtester.rows) == PIPELINE["scored_count"]


@pytest.mark.parametrize("name", ["avg", "moving-avg", "fsrs-6-default"])
def test_scores_of_unfitted_models_match_srs_benchmark_and_scikit_learn(backtester, name):
    ours, expected = scored(backtester, name), PIPELINE["expected"][MODELS[name].title]
    y, p = backtester.history.recalled[backtester.rows], backtester.predict(MODELS[name])
    assert {metric: ours[metric] for metric in expected} == approx(expected, abs=1e-6)
    assert (ours["log_loss"], ours["auc"]) == approx((log_loss(y, p), roc_auc_score(y, p)))


@pytest.mark.parametrize(
    ("name", "theirs"), [("fsrs-6", "FSRS-6 fitted"), ("fsrs-6-recency", "FSRS-6 recency")]
)
def test_fitted_models_score_no_worse_than_upstream(backtester, name, theirs):
    assert scored(backtester, name)["log_loss"] <= PIPELINE["expected"][theirs]["log_loss"] + 2e-3


@pytest.mark.slow
@pytest.mark.parametrize("outlier_filter", [True, False])
def test_our_fsrs6_does_no_worse_than_ankis_optimiser_on_real_learners(outlier_filter):
    losses = []
    for letter in "abcdef":
        held_out = BenchmarkBacktester(prepare_history(real_history(letter), outlier_filter=outlier_filter))
        recalled = held_out.history.recalled[held_out.rows]
        losses.append(
            [
                metrics.log_loss(recalled, held_out.predict(kind))
                for kind in (MODELS["fsrs-6-recency"], FsrsRs)
            ]
        )
    ours, theirs = np.mean(losses, axis=0)
    assert ours <= theirs


def test_a_small_collection_is_refused_with_the_cause():
    small = history_of([(card, day, 3) for card in range(10) for day in (0, 2)])
    assert len(prepare_history(small, outlier_filter=False).targets) == 10
    with pytest.raises(TooLittleHistory, match="outlier filter leaves 0 of 10"):
        prepare_history(small, outlier_filter=True)
    with pytest.raises(TooLittleHistory, match="first answer is missing"):
        prepare_history(replace(small, phase=np.full(20, 2)), outlier_filter=False)


def test_bootstrap_intervals_agree_with_scipys():
    random = np.random.default_rng(3)
    values, weights = random.lognormal(size=(40, 2)), random.integers(1, 50, 40).astype(float)
    for column, ours in zip(values.T, mean_intervals(values, weights), strict=True):
        theirs = stats.bootstrap(
            (column, weights),
            lambda x, w, axis: (x * w).sum(axis) / w.sum(axis),
            paired=True,
            confidence_level=0.99,
            rng=42,
        ).confidence_interval
        assert ours == approx(list(theirs))


def test_a_summary_gives_weighted_means_a_ranking_and_pairwise_tests():
    template = scored(BenchmarkBacktester(simulated_history()), "avg")
    learners = [
        {
            name: template
            | {"n": 100 * (n + 1), "log_loss": 0.3 + n / 100 + extra, "auc": 0.7 if n else None}
            for name, extra in {
                "avg": 0.02 + n / 1000,
                "hlr": 0,
                "dash": -0.01 * (n == 0),
                "moving-avg": -0.1,
            }.items()
        }
        for n in range(10)
    ]
    # Only one learner has a score for sm2, so the summary must leave that model out.
    learners[0]["sm2"] = template

    models = summarise(learners).as_json()

    assert list(models) == ["dash", "hlr", "avg", "moving-avg"]
    assert [models["hlr"][key] for key in ("log_loss", "auc")] == approx([0.345, 0.7])
    assert models["hlr"]["weighted"]["log_loss"] == approx(0.36)
    assert models["hlr"]["superiority"]["avg"] == approx({"wins": 1, "p_value": 2 / 2**10})
    assert models["hlr"]["superiority"]["dash"] == approx({"wins": 0.45, "p_value": 1})

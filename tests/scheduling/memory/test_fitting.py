from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import TimeSeriesSplit

from scheduling.memory import fsrs6_kernel, metrics
from scheduling.memory.backtest import backtest
from scheduling.memory.fsrs6 import Fsrs6
from scheduling.memory.fsrs6_fitting import predict
from scheduling.memory.split import time_split
from tests.support.files import golden
from tests.support.histories import history_of, simulated_rows

OTHER = Fsrs6(tuple(golden("fsrs6.json")["parameter_sets"]["custom_a"]))
FORGETFUL = Fsrs6(tuple(golden("fsrs6.json")["parameter_sets"]["custom_b"]))


@pytest.fixture
def erratic():
    random = np.random.default_rng(1)
    days = np.cumsum(random.choice([0, 0, 1, 3, 20, 200], size=(60, 14)), axis=1)
    return history_of([(card, day, random.integers(1, 5)) for card in range(60) for day in days[card]])


@pytest.mark.parametrize("model", [Fsrs6(), OTHER, FORGETFUL])
def test_the_kernel_predicts_as_the_plain_formulas_do(erratic, model):
    expected, memory = [], None
    for first, rating, elapsed in zip(erratic.is_first, erratic.rating, erratic.elapsed_days, strict=True):
        expected.append(np.nan if first else model.recall(memory, elapsed))
        memory = model.first_memory(rating) if first else model.next_memory(memory, rating, elapsed)
    assert predict(model, erratic) == approx(np.array(expected), rel=1e-9, nan_ok=True)


@pytest.mark.parametrize("model", [Fsrs6(), OTHER])
def test_the_kernels_gradient_is_the_slope_of_its_loss(erratic, model):
    def run(w):
        return fsrs6_kernel.run(
            w, erratic.is_first, erratic.elapsed_days, erratic.rating, np.ones(len(erratic)), True
        )

    w = np.array(model.w)
    slopes = [(run(w + step)[1] - run(w - step)[1]) / 2e-7 for step in 1e-7 * np.eye(21)]
    assert run(w)[2] == approx(np.array(slopes), rel=1e-4, abs=1e-4)


def test_fitting_comes_close_to_a_simulated_learners_true_model_on_unseen_reviews():
    history = history_of(simulated_rows(FORGETFUL, cards=900, days=300, seed=2))
    held_out = backtest(history)
    truth = predict(FORGETFUL, history)[held_out.rows]

    assert np.abs(held_out.fitted - truth).mean() < np.abs(held_out.default - truth).mean() / 3


def test_no_backtest_prediction_depends_on_its_own_or_a_later_answer():
    history = history_of(simulated_rows(OTHER, cards=200, days=200, seed=3))
    original = backtest(history)
    cut = len(original.rows) // 2
    later = history.at_ms >= history.at_ms[original.rows[cut]]

    changed = backtest(replace(history, rating=np.where(later, 1, history.rating)))

    assert list(changed.fitted[: cut + 1]) == list(original.fitted[: cut + 1])
    assert list(changed.fitted[cut + 1 :]) != list(original.fitted[cut + 1 :])


def test_only_the_answers_since_a_card_was_last_new_are_complete():
    history = history_of([(card, day, 3) for card in (1, 2, 3) for day in range(3)])
    history = replace(history, was_new=np.array([1, 0, 0, 0, 0, 0, 1, 1, 0], bool))
    assert list(history.complete().review_id) == [0, 1, 2, 7, 8]


@pytest.mark.parametrize("count", [6, 11, 100])
def test_the_split_is_scikit_learns(count):
    targets = np.arange(count)
    for fold, (train, test) in zip(time_split(targets), TimeSeriesSplit(5).split(targets), strict=True):
        assert (list(fold.train), list(fold.test)) == (list(train), list(test))


def test_metrics_match_the_golden_numbers_and_scikit_learn():
    reference = golden("rmse_bins.json")
    *counts, p = np.array(reference["rows"]).T
    elapsed, number, lapses, y = (column.astype(np.int64) for column in counts)
    ours = {
        "rmse_bins": metrics.rmse_bins(y == 1, p, elapsed_days=elapsed, number=number, lapses=lapses),
        "log_loss": metrics.log_loss(y == 1, p),
        "auc": metrics.auc(y == 1, p),
    }
    assert ours == approx(reference["expected"], abs=1e-9)
    assert (ours["log_loss"], ours["auc"]) == approx((log_loss(y, p), roc_auc_score(y, p)))

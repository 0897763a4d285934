from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import TimeSeriesSplit

from scheduling.memory import metrics
from scheduling.memory.backtest import Backtester
from scheduling.memory.bases import default_other_bases
from scheduling.memory.model import Model
from scheduling.memory.models.fsrs6 import Fsrs6, Fsrs6Default
from scheduling.memory.models.fsrs7 import Fsrs7
from scheduling.memory.split import time_split
from tests.support.files import golden
from tests.support.histories import FORGETFUL, history_of, simulated_rows

OTHER = Fsrs6(tuple(golden("fsrs6.json")["parameter_sets"]["custom_a"]))
OTHER_FSRS7 = [Fsrs7(tuple(each)) for each in golden("fsrs7.json")["parameter_sets"].values()]


@pytest.fixture
def random_history():
    random = np.random.default_rng(1)
    days = np.cumsum(random.choice([0, 0, 1, 3, 20, 200], size=(60, 14)), axis=1)
    return history_of([(card, day, random.integers(1, 5)) for card in range(60) for day in days[card]])


@pytest.mark.parametrize("model", [Fsrs6(), OTHER, FORGETFUL, *default_other_bases(), *OTHER_FSRS7])
def test_the_compiled_loss_gives_the_same_loss_and_derivatives_as_the_python_formulas(random_history, model):
    w, sample_weights = (
        np.array(model.w),
        (random_history.elapsed_days > 0) * np.linspace(0.5, 2, len(random_history)),
    )
    loss, gradient, information = model.objective(random_history, sample_weights)(w)
    plain = Model.objective.__func__(type(model), random_history, sample_weights)(w)

    assert loss == approx(plain[0], rel=2e-6)  # The compiled code computes in single precision.
    assert gradient == approx(plain[1], rel=1e-3, abs=1e-3)
    assert information == approx(plain[2], rel=1e-3, abs=1e-2)


def test_fitting_comes_close_to_a_simulated_learners_true_model_on_unseen_reviews():
    history = history_of(simulated_rows(FORGETFUL, cards=900, days=300, seed=2))
    held_out = Backtester(history)
    truth = FORGETFUL.predict(history)[held_out.rows]
    fitted, default = (np.abs(held_out.predict(kind) - truth).mean() for kind in (Fsrs6, Fsrs6Default))
    assert fitted < default / 3


def test_complete_keeps_only_the_answers_since_a_card_was_last_new():
    history = history_of([(card, day, 3) for card in (1, 2, 3) for day in range(3)])
    history = replace(history, phase=np.array([0, 2, 2, 2, 2, 2, 0, 0, 2]))
    assert list(history.complete().review_id) == [0, 1, 2, 7, 8]


@pytest.mark.parametrize("count", [6, 11, 100])
def test_the_time_split_matches_scikit_learn(count):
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

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from analytics.evaluation.backtest import BenchmarkTraining
from analytics.evaluation.catalogue import MODELS
from analytics.evaluation.neural.recurrent import gradient_descent
from analytics.evaluation.neural.recurrent.recipes import RECIPES
from analytics.evaluation.neural.store import read_weights
from analytics.evaluation.neural.weight_selection import BUILT_IN_FOLDERS, WeightSelection
from scheduling.memory.metrics import log_loss
from scheduling.memory.model import Clock
from tests.support.histories import history_of, simulated_history
from tests.support.networks import PlainRecurrent

COUNTS = {"gru": 39, "gru-p": 297, "gru-p-short": 297, "gru-503": 503, "lstm": 8869}


def shipped(name):
    return read_weights(BUILT_IN_FOLDERS["shipped"] / f"{name}.npz", name)


@pytest.mark.parametrize(("name", "count"), COUNTS.items())
def test_parameter_counts_are_the_published_ones(name, count):
    fresh = gradient_descent.fresh_parameters(RECIPES[name].network)
    assert sum(each.size for each in fresh.values()) == shipped(name).parameter_count == count


@pytest.mark.parametrize("name", COUNTS)
def test_packed_cards_get_the_same_predictions_as_each_card_alone(name):
    history, weights, clock = simulated_history(cards=40), shipped(name), RECIPES[name].clock
    days = history.exact_days if clock == Clock.EXACT else history.elapsed_days
    plain, expected = getattr(PlainRecurrent(weights), name.replace("-", "_")), np.full(len(history), np.nan)
    for row in range(len(history)):
        if history.is_first[row]:
            answers = []
        elif clock == Clock.LONG and days[row] == 0:
            continue
        else:
            expected[row] = plain(answers, days[row])
        answers.append((days[row], history.rating[row], history.duration_ms[row]))

    assert len(history) > 2 * 128
    assert MODELS[name]((weights,)).predict(history) == approx(expected, abs=2e-5, nan_ok=True)


def test_a_card_may_have_more_answers_than_the_usual_sequence_length():
    history = history_of([(1, day, 3) for day in range(200)] + [(2, 0, 3), (2, 1, 3)])
    predicted = MODELS["gru"]((shipped("gru"),)).predict(history)
    assert np.flatnonzero(np.isnan(predicted)).tolist() == [0, 200]
    assert predicted[201] == approx(predicted[1])


@pytest.mark.parametrize("name", COUNTS)
def test_fine_tuning_helps_on_later_reviews_of_an_unusual_learner(name):
    history = simulated_history(cards=300)
    forgets_more = np.random.default_rng(0).random(len(history)) < 0.4
    history = replace(history, rating=np.where(forgets_more, 1, history.rating))
    earlier, later = np.array_split(history.targets, 2)

    fine_tuned, pretrained = (
        log_loss(history.recalled[later], model.predict(history)[later])
        for model in (
            BenchmarkTraining(history.through(earlier[-1]), WeightSelection(history)).fit(MODELS[name]),
            MODELS[name]((shipped(name),)),
        )
    )

    assert fine_tuned < pretrained


def test_the_rate_follows_the_published_schedules():
    lstm, gru = RECIPES["lstm"].fine_tuning, RECIPES["gru"].fine_tuning
    assert [lstm.rate(epoch) * 16_000**0.21 for epoch in (0, 5, 20)] == approx([1.96e-3, 6.46e-3, 3.42e-3])
    assert [gru.rate(epoch) for epoch in (0, 2.5, 5)] == approx([0.04, 0.02, 0])

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from pytest import approx

from analytics.evaluation.backtest import BenchmarkBacktester
from analytics.evaluation.catalogue import MODELS
from core.basics.days import DAY_MS, DAY_S
from scheduling.memory.history import History
from scheduling.memory.metrics import log_loss
from scheduling.memory.model import Training
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.models.fsrs7 import Fsrs7
from scheduling.memory.models.implicit import Implicit
from tests.support.files import golden
from tests.support.histories import history_of, simulated_history

GOLDEN, GOLDEN_7 = golden("models.json"), golden("fsrs7.json")
MODELS_BY_TITLE = {kind.title: kind for kind in MODELS.values()}
NOT_IMPLEMENTED = {"DASH-short"}
EVERY_MODEL = [
    pytest.param(name, marks=[pytest.mark.slow] if kind.network else [])
    for name, kind in MODELS.items()
    if not kind.needs_text
]


@pytest.mark.parametrize("title", sorted(GOLDEN["models"].keys() - NOT_IMPLEMENTED))
def test_default_weights_give_the_published_predictions(title):
    rows = []
    for card, each in enumerate(GOLDEN["histories"]):
        days, seconds, ratings = zip(*each["reviews"], (*each["query"], 3), strict=True)
        phases = [0] + [2] * len(each["reviews"])
        rows += [
            (card, *row)
            for row in zip(np.cumsum(days), np.cumsum(seconds) * 1000, ratings, phases, strict=True)
        ]
    history = History.of(
        **dict(zip(("card", "day", "at_ms", "rating", "phase"), np.array(rows).T, strict=True))
    )
    queries = np.roll(history.is_first, -1)
    assert MODELS_BY_TITLE[title]().predict(history)[queries] == approx(
        GOLDEN["models"][title]["p"], abs=1e-5
    )


@pytest.mark.parametrize("sequence", GOLDEN_7["sequences"], ids=lambda each: each["name"])
def test_fsrs7_matches_the_golden_sequences(sequence):
    model, memory = Fsrs7(GOLDEN_7["parameter_sets"][sequence["parameters"]]), None
    for seconds, rating, recall, *state, interval in sequence["steps"]:
        if memory:
            assert model.recall(memory, seconds / DAY_S) == approx(recall, abs=1e-5)
        memory = model.next_memory(memory, rating, seconds / DAY_S) if memory else model.first_memory(rating)
        assert memory == approx(tuple(state), rel=1e-4)
        assert interval == 36_500 or model.recall(memory, interval) == approx(0.9, abs=1.01e-3)


@pytest.mark.parametrize("model", [Fsrs6(), Fsrs7()])
def test_predicting_a_whole_history_matches_updating_one_card_at_a_time(model):
    history, expected, memory = simulated_history(), [], None
    delays = history.exact_days if isinstance(model, Fsrs7) else history.elapsed_days
    for first, rating, days in zip(history.is_first, history.rating.tolist(), delays.tolist(), strict=True):
        expected.append(np.nan if first else model.recall(memory, days))
        memory = model.first_memory(rating) if first else model.next_memory(memory, rating, days)
    assert model.predict(history) == approx(np.array(expected), rel=1e-9, nan_ok=True)


def test_the_implicit_rule_grows_on_any_answer_and_shrinks_in_idle_weeks():
    predicted = Implicit().predict(history_of([(1, 0, 3), (1, 10, 1), (1, 30, 3)]))
    # The card was not accessed in the weeks that end on days 21 and 28, so its stability shrinks twice.
    stability = 10 * 1.01 * 0.95**2
    assert predicted[1:] == approx([0.9, (1 + 19 / 81 * 20 / stability) ** -0.5], abs=1e-5)


@cache
def original_and_changed_backtesters():
    """Return backtesters for a history and for a changed copy, and the index of the first changed target.

    From that target on, the copy has different ratings and durations, and the days after it are three days
    later.
    """
    original = BenchmarkBacktester(history := simulated_history(cards=90))
    index = len(original.rows) // 2
    cut, random = original.rows[index], np.random.default_rng(0)
    changed, delay = history.time_rank >= history.time_rank[cut], 3 * (history.day > history.day[cut])
    other = replace(
        history,
        rating=np.where(
            changed, np.where(history.recalled, 1, random.integers(2, 5, len(history))), history.rating
        ),
        duration_ms=np.where(changed, 50_000 - history.duration_ms, history.duration_ms),
        day=history.day + delay,
        at_ms=history.at_ms + delay * DAY_MS,
        clock_ms=history.at_ms + delay * DAY_MS,
    )
    return original, BenchmarkBacktester(other), index


@pytest.mark.parametrize("name", EVERY_MODEL)
def test_no_prediction_depends_on_its_own_or_a_later_review(name):
    original, changed, index = original_and_changed_backtesters()
    before, after = original.predict(MODELS[name]), changed.predict(MODELS[name])

    assert list(changed.rows) == list(original.rows)
    assert after[: index + 1] == approx(before[: index + 1], rel=1e-12)
    assert after[index + 1 :] != approx(before[index + 1 :], rel=1e-3)
    assert ((before >= 0) & (before <= 1)).all()


@pytest.mark.parametrize(
    "name", [name for name, kind in MODELS.items() if kind.weights and name != "fsrs-6-default"]
)
def test_fitting_improves_on_the_defaults_and_stays_within_bounds(name):
    kind, history = MODELS[name], simulated_history()
    fitted, rows = Training(history).fit(kind), history.targets
    fitted_loss, default = (
        log_loss(history.recalled[rows], each.predict(history)[rows]) for each in (fitted, kind())
    )
    assert fitted_loss < default
    assert all(
        at.lowest - 1e-4 <= w <= at.highest + 1e-4 for w, at in zip(fitted.w, kind.weights, strict=True)
    )


@pytest.mark.parametrize("name", EVERY_MODEL)
def test_every_model_copes_with_a_tiny_history_of_one_outcome(name):
    for rating in (1, 4):
        history = history_of([(card, day, rating) for card in range(3) for day in (0, 1, 9000)])
        predicted = BenchmarkBacktester(history).predict(MODELS[name])
        assert ((predicted >= 0) & (predicted <= 1)).all(), rating

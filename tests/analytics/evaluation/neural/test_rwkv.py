from dataclasses import replace

import jax
import numpy as np
import pytest
from pytest import approx

from analytics.evaluation.neural.layers import Layers
from analytics.evaluation.neural.rwkv import heads, inference, network, training
from analytics.evaluation.neural.rwkv.inputs import ENTITIES, InputEncoder, Reviews
from analytics.evaluation.neural.rwkv.sizes import SIZES
from core.basics.days import DAY_MS
from scheduling.memory.history import UNKNOWN, History
from tests.support.histories import simulated_history
from tests.support.networks import PlainRwkv

STACKS = (("card", 2, 12), ("deck", 1, 8), ("note", 1, 8), ("preset", 1, 8), ("user", 1, 8))
TINY = SIZES["small"]._replace(width=8, hidden=12, stacks=STACKS)
LENGTH = 256


@pytest.fixture(autouse=True)
def tiny(monkeypatch):
    monkeypatch.setitem(SIZES, "tiny", TINY)


@pytest.fixture
def weights():
    """Return weights with random noise added, because many layers of an untrained network output zero."""
    fresh, random = training.fresh_weights("tiny", 0), np.random.default_rng(0)
    noisy = {
        name: each + random.normal(0, 0.3, each.shape).astype("f4") for name, each in fresh.parameters.items()
    }
    return replace(fresh, parameters=noisy)


@pytest.fixture
def history():
    history = simulated_history(cards=20)
    note = np.where(history.card % 7 == 0, UNKNOWN, history.note)
    return replace(history, note=note, deck=history.note % 3, preset=history.note % 3 // 2)


def reviews_of(history):
    return InputEncoder(history, seed=0).reviews(history.in_time_order)


@jax.jit
def _batched(parameters, reviews, grouped):
    x, _ = network.body(layers := Layers(parameters), TINY, reviews.features, grouped)
    again = jax.numpy.exp(heads.log_grades(layers, TINY, x[network.QUERY])[:, 0])
    return heads.curve(layers, TINY, x[network.ANSWER], reviews.next_seconds).recall, 1 - again


def batched(weights, learners):
    """Run the network as in training, and return each review's next and current predicted recall."""
    reviews = Reviews.joined([reviews_of(each) for each in learners], 2 * LENGTH)
    found = _batched(weights.parameters, reviews._replace(entities=None), network.groupings(reviews.entities))
    return np.transpose(found)[: sum(map(len, learners))]


def test_the_published_size_has_the_published_parameter_count():
    assert training.fresh_weights("published", 0).parameter_count == 2_762_884


def test_the_batched_run_equals_the_formulas_one_review_at_a_time(weights, history):
    plain, reviews = PlainRwkv(weights, TINY), reviews_of(history)
    expected = [
        plain.review(features, dict(zip(ENTITIES, ids, strict=True)), seconds)
        for features, ids, seconds in zip(
            reviews.features, reviews.entities, reviews.next_seconds, strict=True
        )
    ]
    assert np.std(expected, axis=0).min() > 0.01
    assert batched(weights, [history]) == approx(np.array(expected), abs=1e-4)


@pytest.mark.parametrize("chunk", [1, 48])
def test_stepping_with_carried_state_equals_the_batched_run(weights, history, chunk):
    ahead, now = batched(weights, [history])[history.time_rank].T
    later = np.flatnonzero(~history.is_first)

    chunked = inference.predicted(weights, history, chunk)

    assert chunked.ahead[later] == approx(ahead[later - 1], abs=1e-5)
    assert chunked.at_review_time[later] == approx(now[later], abs=1e-5)


def test_learners_in_one_batch_share_no_state(weights, history):
    other = simulated_history(cards=15, seed=2)
    assert batched(weights, [other, history])[len(other) :] == approx(batched(weights, [history]), abs=1e-5)


def test_only_the_review_time_prediction_uses_reviews_since_the_cards_last_review(weights, history):
    row = history.targets[-1]
    between = (history.time_rank > history.time_rank[row - 1]) & (history.time_rank < history.time_rank[row])
    changed = replace(history, rating=np.where(between, 1, history.rating))

    before, after = (inference.predicted(weights, each, 48) for each in (history, changed))

    assert after.ahead[row] == before.ahead[row]
    assert after.at_review_time[row] != approx(before.at_review_time[row], abs=1e-4)


def test_the_features_of_a_review_have_the_expected_values():
    hour = DAY_MS // 24
    history = History.of(
        card=[7, 8, 9, 7, 9, 7],
        day=[3, 3, 5, 5, 8, 8],
        at_ms=np.array([72, 73, 120, 123, 192, 201]) * hour,
        rating=[3, 3, 3, 1, 3, 2],
        phase=[0, 0, 0, 2, 2, 3],
        duration_ms=4000,
        note=1,
    )
    features = reviews_of(history).features

    def z(x, mean, spread):
        return (np.log(x) - mean) / spread

    delays = [z(4, 1.51, 1.62), z(6, 2.14, 2.25), z(1 + 78 * 3600, 9.96, 5.21), z(1 + 129 * 3600, 10.86, 5.8)]
    clock = [1, 0, np.sqrt(0.5), -np.sqrt(0.5)]
    answer = [z(4010, 8.9, 1.07), 0, 1, 0, 0, 1]
    counts = [z(3, 2.945, 2.011), z(4, 4.64, 2.59), z(3, 2.55, 1.41), z(4, 4.59, 1.30)]
    assert features.shape == (6, 92)
    assert features[-1, :24] == approx([*delays, *clock, *answer, *counts, 0, -2 / 3, 0, 1, 1, 0], abs=1e-5)
    assert features[-2, 18] == approx(np.log(np.log(np.e + 3)))
    assert set(features[:, 24:64].ravel()) == {-1.5, -0.5, 0.5, 1.5}
    assert [len(np.unique(features[:, columns], axis=0)) for columns in (slice(24, 36), slice(36, 64))] == [
        3,
        1,
    ]


def test_a_sample_of_a_long_history_keeps_cards_whole_and_redraws_codes(history):
    first, second = (training.sample(history, 60, np.random.default_rng(seed)) for seed in (0, 1))
    card = first.entities[:, 0]
    sizes = np.bincount(reviews_of(history).entities[:, 0])
    assert len(card) == 60
    # The limit may cut off the two cards of the last note.
    assert sum(np.sum(card == each) < sizes[each] for each in set(card)) <= 2
    assert not {tuple(code) for code in first.features[:, 24:36]} & {
        tuple(code) for code in second.features[:, 24:36]
    }

from random import Random

import fsrs_rs_python as peer
import pytest
from pytest import approx

from scheduling.memory.models.fsrs6 import Fsrs6
from tests.support.files import golden

GOLDEN = golden("fsrs6.json")
SETS = GOLDEN["parameter_sets"]


@pytest.mark.parametrize("sequence", GOLDEN["sequences"], ids=lambda each: each["name"])
def test_matches_the_golden_sequences(sequence):
    model, memory = Fsrs6.from_any_version(SETS[sequence["parameters"]]), None
    for elapsed, rating, before, stability, difficulty, day_1, day_30, at_90, at_80 in sequence["steps"]:
        if memory:
            assert model.recall(memory, elapsed) == approx(before, abs=2e-5)
        memory = model.next_memory(memory, rating, elapsed) if memory else model.first_memory(rating)
        assert memory == approx((stability, difficulty), rel=2e-4)
        assert [model.recall(memory, days) for days in (1, 30)] == approx([day_1, day_30], abs=2e-5)
        assert [model.days_until(memory, recall) for recall in (0.9, 0.8)] == approx([at_90, at_80], rel=2e-4)


def test_defaults_and_bounds_are_the_published_ones():
    ours = [list(column) for column in zip(*Fsrs6.weights, strict=True)][:3]
    assert ours == [SETS["default"], SETS["lower_bounds"], SETS["upper_bounds"]]


@pytest.mark.parametrize("name", GOLDEN["expanded_to_21"])
def test_older_weights_are_expanded(name):
    assert Fsrs6.from_any_version(SETS[name]).w == approx(GOLDEN["expanded_to_21"][name], rel=1e-6)


@pytest.mark.parametrize("row", GOLDEN["from_sm2"]["rows"])
def test_an_sm2_card_is_converted(row):
    assert Fsrs6().memory_from_sm2(*row[:3]) == approx(tuple(row[3:]), rel=2e-4)


@pytest.mark.parametrize("seed", range(10))
def test_matches_fsrs_rs_on_random_histories_and_weights(seed):
    random = Random(seed)
    model = Fsrs6.from_any_version([weight * random.uniform(0.6, 1.5) for weight in Fsrs6().w])
    for _ in range(30):
        delays = [0] + [random.choice([0, 1, 2, 5, 30, 400]) for _ in range(random.randrange(25))]
        reviews = [(random.randint(1, 4), delay) for delay in delays]
        states = peer.FSRS(model.w).historical_memory_states(
            peer.FSRSItem([peer.FSRSReview(*r) for r in reviews])
        )
        memory = None
        for (rating, delay), state in zip(reviews, states, strict=True):
            memory = model.next_memory(memory, rating, delay) if memory else model.first_memory(rating)
            assert memory == approx((state.stability, state.difficulty), rel=2e-4)

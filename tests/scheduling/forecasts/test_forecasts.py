from datetime import timedelta

import numpy as np
import pytest
from pytest import approx

from core.models import Deck, Job
from scheduling.forecasts.costs import RETENTIONS, Cost, CostCurves, optimum_of
from scheduling.forecasts.job import collection_of
from scheduling.forecasts.setting_effects import effects_on
from scheduling.memory.context import kernel
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.simulation.habits import TYPICAL
from scheduling.memory.simulation.simulator import simulate
from scheduling.models import Forecast
from scheduling.retention.policy import Setting
from tests.support import simulator_peer
from tests.support.histories import FORGETFUL, give_history
from tests.support.learner import EASY
from tests.support.simulated_learner import SimulatedLearner, forecast_and_actual
from tests.support.studying import use_model


@pytest.mark.parametrize(
    ("retention", "review_limit"), [(0.75, 10**6), (0.9, 10**6), (0.97, 10**6), (0.9, 80)]
)
def test_totals_are_those_of_fsrs_rs(retention, review_limit):
    size = {"cards": 4000, "new_limit": 20, "review_limit": review_limit}
    ours, theirs = (run(Fsrs6(), retention, **size) for run in (simulator_peer.ours, simulator_peer.theirs))
    assert ours == approx(theirs, rel=0.1)


@pytest.mark.slow
def test_totals_are_those_of_a_learner_who_uses_the_queue(alice, clock):
    learner = SimulatedLearner(alice, clock)
    learner.add_cards(240)
    learner.study(5)
    learner.reviews.clear()
    learner.seconds.clear()
    _, decks, cards, _ = collection_of(alice.user, learner.today)
    totals = simulate(decks, cards, TYPICAL, 0.9, days=45, runs=20)

    learner.study(45)

    learner.wait(-1)
    done = [learner.reviews.total(), learner.seconds.total(), sum(map(learner.recall, learner.memories))]
    assert [totals.reviews.sum(), totals.seconds.sum(), totals.known.sum()] == approx(done, rel=0.1)


@pytest.mark.slow
def test_the_forecast_follows_the_context_model_and_its_limit(alice, clock, monkeypatch):
    """The model learns nothing here, as the forecast assumes.

    This learner has no history, so learning would move the count by up to a quarter, in either direction.
    """
    use_model(alice, "context")
    # Importing `kernel` first lets it register the real function with numba, for later tests.
    monkeypatch.setattr(kernel.regression, "learn", lambda *arguments: None)
    for forecast, actual in forecast_and_actual(alice, clock, 150, 60, (0.8, 0.95)).values():
        assert forecast == approx(actual, rel=0.1)


def fresh_forecast(learner):
    assert learner.get("forecast/")["job"]
    learner.finish_jobs()
    return learner.get("forecast/")


@pytest.mark.parametrize("model", ["fsrs-6", "fsrs-7", "context"])
def test_higher_retention_takes_more_reviews_and_more_cards_are_remembered(alice, clock, model):
    learner = SimulatedLearner(alice, clock)
    learner.add_cards(30)
    learner.study(1)
    use_model(alice, model)
    found = fresh_forecast(alice)

    assert found["job"] is None
    assert [cost["retention"] for cost in found["costs"]] == list(RETENTIONS)
    for name in ("reviews", "known"):
        low, middle, high = (found["costs"][index][name] for index in (0, 20, 27))
        assert 0 < low < middle < high
    assert found["costs"][27]["minutes"] > 1.5 * found["costs"][20]["minutes"]
    assert found["costs"][-1]["known"] <= 30


def test_a_forecast_is_seeded_and_made_again_only_when_its_basis_changes(alice, clock):
    SimulatedLearner(alice, clock).add_cards(30)
    usual = fresh_forecast(alice)
    assert Job.objects.filter(kind="forecast").count() == 1
    alice.set_options(new_per_day=0)
    assert {cost["known"] for cost in fresh_forecast(alice)["costs"]} == {0}
    alice.set_options(new_per_day=20)
    assert fresh_forecast(alice) == usual


@pytest.mark.parametrize("changed", ["history", "weights"])
def test_a_forecast_is_not_shown_after_the_history_or_the_weights_changed(alice, changed):
    alice.new_card()
    assert fresh_forecast(alice)["costs"]
    if changed == "history":
        give_history(alice, [(1, 0, 3), (1, 3, 3)])
    else:
        alice.post("parameter-sets/", {"weights": FORGETFUL.w}, status=201)

    found = alice.get("forecast/")
    assert (bool(found["job"]), found["costs"], effects_on(None, Setting())) == (True, [], None)
    assert fresh_forecast(alice)["costs"]


def test_a_forecast_is_made_again_after_a_deletion(alice):
    cards = [alice.new_card(Front=f"word {n}") for n in range(2)]
    assert fresh_forecast(alice)["costs"][20]["known"] > 1
    alice.act("delete", cards[:1])
    assert fresh_forecast(alice)["costs"][20]["known"] <= 1


def test_only_cards_that_rescheduling_may_move_count_as_made_due(alice, clock):
    _, set_by_hand, suspended = cards = [alice.new_card(Front=f"word {n}") for n in range(3)]
    for card in cards:
        alice.answer(card, EASY)
    clock.shift(timedelta(days=3))
    alice.act("set_due", [set_by_hand], days="20")
    alice.act("suspend", [suspended])

    fresh_forecast(alice)

    costs = CostCurves.of(Forecast.objects.get()).uniform
    assert (costs[0].made_due, costs[-1].made_due) == (0, 1)


def test_a_deck_that_is_half_way_from_reading_to_graded_does_not_stop_a_forecast(alice):
    alice.post("decks/", {"name": "Notes", "mode": "reading"}, status=201)
    alice.post("accesses/", {"accesses": [{"card": alice.new_card("Notes"), "key": "first"}]})
    Deck.objects.update(mode="graded")  # Its cards are replayed only afterwards, in other transactions.
    assert fresh_forecast(alice)["job"] is None


def test_a_slow_learner_is_forecast_more_minutes(alice, bob, clock):
    for learner, duration_ms in ((alice, 4000), (bob, 40_000)):
        for card in SimulatedLearner(learner, clock).add_cards(60):
            learner.answer(card, 4, duration_ms=duration_ms)
    fast, slow = (fresh_forecast(each)["costs"][20] for each in (alice, bob))
    assert slow["reviews"] == approx(fast["reviews"], rel=0.05)
    assert slow["minutes"] > 3 * fast["minutes"]


def test_no_cards_have_no_optimum(alice):
    assert fresh_forecast(alice)["optimum"] is None


@pytest.mark.parametrize(
    ("minutes", "expected"),
    [
        (lambda r: 1 + 300 * (r - 0.85) ** 2, (0.85, False, False)),
        (lambda r: 1 + 3 * (r - 0.85) ** 2, (0.85, True, False)),
        (lambda r: np.exp(10 * r), (0.7, False, True)),
    ],
)
def test_the_optimum_says_when_it_is_flat_or_at_a_bound(minutes, expected):
    found = optimum_of([Cost(1, minutes(retention), 100) for retention in RETENTIONS])
    assert (found.retention, found.is_flat, found.is_at_bound) == expected

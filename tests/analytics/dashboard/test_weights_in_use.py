"""Calibration judges the weights that are in use now."""

from datetime import timedelta

import pytest
from pytest import approx

from analytics.learner_summaries import summaries_of
from core.accounts import links
from core.basics.days import now_ms
from core.jobs.queueing import create_job
from core.models import ParameterSet, User
from scheduling.card_state.history_arrays import load_history
from scheduling.memory.bases import default_other_bases
from scheduling.memory.evidence import Evidence
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.models.scheduling import Scheduling
from scheduling.memory.scheduler import Scheduler
from tests.support.files import ANKI
from tests.support.histories import FORGETFUL, give_history, simulated_history, simulated_rows
from tests.support.learner import EASY


def mean_prediction(learner, model):
    history = load_history(learner.user)
    return model.predict(history)[history.targets].mean()


def test_after_going_back_the_verdict_is_on_the_earlier_weights(alice, client):
    forgets_sooner = Fsrs6((0.1, 0.3, 0.6, 2.0, *Fsrs6().w[4:8], 1.4, *Fsrs6().w[9:]))
    give_history(alice, simulated_rows(forgets_sooner, cards=300, days=120, seed=1))
    alice.run("optimize")
    fitted = alice.get("stats/calibration/")
    client.post(links.login_url(alice.user))

    client.post("/dashboard/model/", {"save": "back"})
    assert alice.get("stats/calibration/")["n"] == 0
    alice.finish_jobs()

    found = alice.get("stats/calibration/")
    assert (found["predicted"], found["seen"]) == (approx(mean_prediction(alice, Fsrs6())), 0)
    assert found["verdict"] == "too_high"
    assert found["gap"]["high"] < fitted["gap"]["low"]
    assert "Predictions are too hopeful" in client.get("/dashboard/calibration/").text

    client.post("/dashboard/model/", {"save": "end"})
    assert alice.get("stats/calibration/") == fitted


@pytest.mark.parametrize("model", ["fsrs-6", "fsrs-7", "context"])
def test_reviews_that_the_weights_may_have_been_fitted_on_are_counted_and_named(alice, client, model):
    give_history(alice, history := simulated_history())
    through_ms = history.at_ms[history.targets[99]]
    earlier = ParameterSet.objects.create(
        owner=alice.user,
        model=model,
        weights=Scheduler(FORGETFUL, default_other_bases()).weights,
        origin="fitted",
        trained_through_ms=through_ms,
    )
    alice.post(f"parameter-sets/{earlier.pk}/activate/")
    alice.finish_jobs()

    found = alice.get("stats/calibration/")
    expected = (
        FORGETFUL
        if model == "fsrs-6"
        else Scheduling((Scheduler(FORGETFUL, default_other_bases(), model, Evidence(FORGETFUL)),))
    )
    assert (found["predicted"], found["seen"]) == (approx(mean_prediction(alice, expected)), 100)
    client.post(links.login_url(alice.user))
    assert "may have been made from 100 of these reviews" in client.get("/dashboard/").text


def test_predictions_that_other_weights_logged_do_not_count(alice, clock):
    def judged_in_the_console():
        return summaries_of(User.objects.filter(pk=alice.user.pk), now_ms())[0].total.judged

    cards = [alice.new_card("Kept"), alice.new_card("Pinned")]
    preset = alice.post("presets/", {"name": "Pinned"}, status=201)["id"]
    alice.patch(f"decks/{alice.deck('Pinned')}/", {"preset": preset})
    for _ in range(2):
        logged = [alice.answer(card, EASY)["review"]["predicted"] for card in cards]
        clock.shift(timedelta(days=9))
    assert judged_in_the_console() == 2

    alice.post("parameter-sets/", {"weights": FORGETFUL.w, "preset": preset}, status=201)
    alice.finish_jobs()

    found = alice.get("stats/calibration/")
    assert (found["logged"], found["backtested"], judged_in_the_console()) == (1, 1, 1)
    assert found["predicted"] == approx((logged[0] + mean_prediction(alice, FORGETFUL)) / 2)


def test_imported_weights_are_judged_while_no_fit_replaces_them(alice):
    alice.import_file(ANKI / "current.apkg")
    alice.patch("model/", {"pinned": "fsrs-6"})  # On this file, its fit does worse than the defaults.
    assert not alice.run("optimize")["adopted"]
    found = alice.get("stats/calibration/")
    assert found["seen"] > 0
    assert found["log_loss"] != approx(found["defaults"]["log_loss"])


def test_a_backtest_is_not_shown_after_the_history_changed_and_the_page_says_what_happens_next(alice, client):
    give_history(alice, simulated_history())
    alice.run("replay")
    alice.answer(alice.new_card())
    assert alice.get("stats/calibration/")["n"] > 0
    give_history(alice, [(1000, 0, 3)])
    client.post(links.login_url(alice.user))

    assert alice.get("stats/calibration/")["n"] == 0
    assert "tune again under Your schedule" in client.get("/dashboard/").text
    create_job(alice.user, "optimize")
    page = client.get("/dashboard/").text
    assert "being tuned" in page
    assert "tune again under Your schedule" not in page

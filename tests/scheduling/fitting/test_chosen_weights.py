"""Weights that were chosen by hand stay until the learner ends that choice."""

import re
from datetime import datetime, timedelta

import pytest

from core.accounts import links
from core.jobs.queueing import create_job
from core.models import Import
from scheduling.fitting import job, nightly
from scheduling.memory.models.fsrs6 import Fsrs6
from tests.support.histories import FORGETFUL, give_history, history_of, simulated_history, write_log

PAGE = "/dashboard/model/"
BAD_WEIGHTS = [50.0, 50.0, 50.0, 50.0, *Fsrs6().w[4:]]


@pytest.fixture
def browser(alice, client):
    client.post(links.login_url(alice.user))
    return client


def paste(browser, weights):
    browser.post(PAGE, {"save": "paste", "weights": str(list(weights))})


def test_pasted_weights_outlast_a_night_an_import_and_its_undo(alice, browser, clock, tmp_path):
    alice.import_file(write_log(tmp_path / "log.csv", simulated_history()))
    paste(browser, BAD_WEIGHTS)
    alice.finish_jobs()
    assert "You chose these settings by hand" in browser.get(PAGE).text

    nightly.queue_fits(datetime.fromisoformat("2026-04-16T00:30Z"))
    assert alice.finish_jobs() == ["optimize"]
    assert alice.get("model/")["parameters"] == BAD_WEIGHTS

    alice.import_file(write_log(tmp_path / "more.csv", history_of([(1000, day, 3) for day in range(3)])))
    assert alice.get("model/")["better_fit"] is None
    alice.post(f"imports/{Import.objects.latest('pk').pk}/undo/")
    assert alice.finish_jobs() == ["undo_import", "optimize"]

    found, page = alice.get("model/"), browser.get(PAGE).text
    assert (found["parameters"], found["chosen_by_hand"]) == (BAD_WEIGHTS, True)
    assert "Better settings are ready" in page
    assert "so they stay" in page
    assert "(in use)" not in page

    browser.post(PAGE, {"save": "end"})
    assert alice.finish_jobs() == ["replay"]
    after, page = alice.get("model/"), browser.get(PAGE).text
    assert (after["parameter_set"], after["chosen_by_hand"]) == (found["better_fit"], False)
    assert "(in use)" in page
    assert "by hand" not in page.partition("Choice of model")[0]


def test_going_back_to_the_first_weights_outlasts_a_fit_and_the_page_agrees_with_itself(alice, browser):
    give_history(alice, simulated_history())
    alice.run("optimize")
    fitted = alice.user.active_parameters_id

    browser.post(PAGE, {"save": "back"})
    alice.finish_jobs()
    page = browser.get(PAGE).text
    assert "Better settings are ready" in page
    assert "Your schedule uses the starting settings" in page
    assert not re.search(r"\(in use\)|did best|takes over|we assumed", page)

    result = alice.run("optimize")
    assert (result["adopted"], result["better_fit_waits"]) == (False, True)
    assert (alice.user.active_parameters, alice.get("model/")["better_fit"]) == (None, fitted)


def test_a_fit_that_is_no_better_than_the_chosen_weights_does_not_wait(alice, monkeypatch):
    def half_fitted(*arguments):
        parameters = fit(*arguments)
        parameters.weights["fsrs-6"] = list(Fsrs6().w)
        return parameters

    give_history(alice, simulated_history())
    alice.post("parameter-sets/", {"weights": FORGETFUL.w}, status=201)
    fit = job._parameter_set
    monkeypatch.setattr(job, "_parameter_set", half_fitted)
    result = alice.run("optimize")
    assert "better than the standard settings" in result["reason"]
    assert not result["better_fit_waits"]


@pytest.mark.parametrize("by_admin", [False, True])
def test_only_a_pin_of_another_model_ends_the_choice(alice, admin, by_admin):
    def pin(model):
        admin.patch("admin/model/", {"pinned": model}) if by_admin else alice.patch(
            "model/", {"pinned": model}
        )
        alice.finish_jobs()
        found = alice.get("model/")
        return found["model"], found["chosen_by_hand"]

    alice.post("parameter-sets/", {"weights": BAD_WEIGHTS}, status=201)
    assert pin("fsrs-6") == pin("") == ("fsrs-6", True)
    assert pin("fsrs-7") == ("fsrs-7", False)


def test_the_page_does_not_claim_default_weights_while_pasted_ones_are_in_use(alice, browser):
    paste(browser, BAD_WEIGHTS)
    page = browser.get(PAGE).text
    assert "Your schedule uses settings that you pasted" in page
    assert "starting settings" not in page


def test_the_page_does_not_report_a_cancelled_fit_or_offer_one_while_the_next_runs(alice, browser):
    alice.post(f"jobs/{create_job(alice.user, 'optimize').pk}/cancel/")
    browser.post(PAGE, {"save": "fit"})
    page = browser.get(PAGE).text
    assert "being tuned" in page
    assert not re.search("was cancelled|Tune now", page)


def test_a_fit_has_one_date(alice, browser, clock, monkeypatch):
    give_history(alice, simulated_history())
    monkeypatch.setattr(job, "rebuild_everything", lambda *_: clock.shift(timedelta(minutes=5)))
    alice.run("optimize")
    assert re.findall(r"\d+ Apr 2026, [\d:]+", browser.get(PAGE).text) == ["15 Apr 2026, 10:05"] * 2

"""What was derived from a learner's history does not outlive that history."""

from datetime import datetime, timedelta

import pytest

from core.accounts import links
from core.jobs.queueing import create_job
from core.models import Card, Import, Job, ParameterSet, Review
from scheduling.card_state import history_arrays
from scheduling.fitting import nightly
from scheduling.models import Backtest, ContextRecord, Fit, LearnerContext
from tests.support.histories import give_history, history_of, simulated_history, write_log
from tests.support.learner import EASY


@pytest.fixture
def log(alice, tmp_path):
    alice.import_file(write_log(tmp_path / "log.csv", simulated_history()))
    return Import.objects.get()


def undo(learner, entry):
    learner.post(f"imports/{entry.pk}/undo/")
    return learner.finish_jobs()


def test_undoing_an_import_removes_its_fits_weights_and_context_records(alice, log):
    alice.run("optimize")
    derived = (Fit, Backtest, ParameterSet, LearnerContext, ContextRecord)
    assert all(model.objects.exists() for model in derived)

    assert undo(alice, log) == ["undo_import"]

    assert not any(model.objects.exists() for model in derived)


def test_withdrawn_weights_that_logged_a_prediction_are_kept_but_not_offered(alice, log, client, clock):
    alice.run("optimize")
    fitted, card = alice.user.active_parameters_id, alice.new_card()
    alice.answer(card, EASY)
    clock.shift(timedelta(days=5))
    review = alice.answer(card)["review"]["id"]

    undo(alice, log)

    assert Review.objects.get(pk=review).parameters_id == fitted
    assert (alice.get("parameter-sets/")["count"], alice.get("stats/calibration/")["logged"]) == (0, 0)
    alice.post(f"parameter-sets/{fitted}/activate/", status=404)
    client.post(links.login_url(alice.user))
    page = client.get("/dashboard/model/").text
    assert "FSRS-6, as you began" in page
    assert "FSRS-6, tuned" not in page


def test_fitted_weights_that_were_chosen_by_hand_outlast_their_import(alice, log, client):
    alice.run("optimize")
    fitted = alice.user.active_parameters_id
    alice.patch("model/", {"chosen_by_hand": True})

    undo(alice, log)

    assert alice.get("model/")["parameter_set"] == fitted
    client.post(links.login_url(alice.user))
    assert "an import that you have undone" in client.get("/dashboard/model/").text
    client.post("/dashboard/model/", {"save": "end"})
    alice.finish_jobs()
    assert alice.get("model/")["parameter_set"] is None


def test_with_automatic_fits_off_an_undo_goes_back_to_the_earlier_fit_and_fits_nothing(
    alice, log, tmp_path, client
):
    alice.patch("model/", {"fits_nightly": False})
    alice.run("optimize")
    earlier = alice.user.active_parameters_id
    lapses = [(card, day, 1) for card in range(1000, 1010) for day in (0, 1)]
    alice.import_file(write_log(tmp_path / "more.csv", history_of(lapses)))
    client.post(links.login_url(alice.user))
    for path in ("/dashboard/model/", f"/import/{log.pk}/"):
        assert "better than the standard settings" not in client.get(path).text
    assert "results are out of date" in client.get("/dashboard/model/").text
    alice.run("optimize")
    assert alice.user.active_parameters_id != earlier

    assert undo(alice, Import.objects.latest("pk")) == ["undo_import", "replay"]

    assert [each["id"] for each in alice.get("parameter-sets/")["results"]] == [earlier]
    assert alice.user.active_parameters_id == earlier
    assert ContextRecord.objects.filter(kind=ContextRecord.Kind.CARD).count() == Card.objects.count()


def test_asking_to_undo_an_import_cancels_the_jobs_that_would_read_its_history(alice, log, client):
    for kind in ("optimize", "compare"):
        create_job(alice.user, kind)
    client.post(links.login_url(alice.user))
    client.post(f"/import/{log.pk}/undo/")
    assert [each.kind for each in Job.objects.unfinished()] == ["undo_import"]


def test_undoing_an_import_without_history_leaves_the_fit_alone(alice, tmp_path):
    (table := tmp_path / "table.csv").write_text("front,back\ndog,perro\n")
    alice.import_file(table)
    create_job(alice.user, "optimize")
    assert undo(alice, Import.objects.get()) == ["optimize", "undo_import"]
    assert Fit.current().exists()


def test_a_fit_whose_history_has_changed_is_repeated_at_night(alice):
    def queued_at_night():
        nightly.queue_fits(datetime.fromisoformat("2026-04-17T00:30Z"))
        return alice.finish_jobs()

    alice.run("optimize")
    assert queued_at_night() == []
    give_history(alice, [(1, 0, 3)])
    assert queued_at_night() == ["optimize"]


@pytest.mark.parametrize("removed", [1, 3])
def test_history_that_is_removed_while_it_is_read_is_left_out(alice, monkeypatch, removed):
    def read_and_then_remove(rows):
        columns = read(rows)
        Review.objects.filter(card__source_id=removed).delete()
        Card.objects.filter(source_id=removed).delete()
        return columns

    give_history(alice, [(card, card, 3) for card in (1, 2, 3)])
    read = history_arrays.integer_columns
    monkeypatch.setattr(history_arrays, "integer_columns", read_and_then_remove)
    assert history_arrays.load_history(alice.user).card.tolist() == sorted({1, 2, 3} - {removed})

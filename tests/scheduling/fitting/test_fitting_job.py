from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from pytest import approx

from core.accounts import links
from core.models import Job, ParameterSet, Preset, Review, User
from scheduling.card_state.history_arrays import load_training_history
from scheduling.card_state.replaying import histories, replayed
from scheduling.fitting import job, nightly
from scheduling.fitting.model_selection import ModelComparison
from scheduling.memory.backtest import Backtester
from scheduling.memory.metrics import rmse_bins
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.models.scheduling import SCHEDULING_MODELS
from scheduling.memory.scheduler import Scheduler
from scheduling.models import Fit
from tests.support.files import ANKI, golden
from tests.support.histories import FORGETFUL, give_history, history_of, simulated_history, simulated_rows
from tests.support.learner import AGAIN, EASY

SETS = golden("fsrs6.json")["parameter_sets"]


def test_better_weights_are_adopted_and_replayed_but_no_due_date_or_version_moves(alice):
    give_history(alice, simulated_rows(FORGETFUL, cards=300, days=200, seed=1))
    before = alice.answer(alice.new_card(), EASY)["card"]

    result = alice.run("optimize")

    after = alice.card(before["id"])
    assert (result["adopted"], result["model"], len(result["parameters"])) == (True, "fsrs-6", 21)
    assert result["scores"]["log_loss"] < result["scores"]["default_log_loss"]
    assert after["stability"] == result["parameters"][3] != before["stability"]
    assert (after["due"], after["version"]) == (before["due"], before["version"])
    assert after["stability"] < before["stability"]
    assert "Before, it waited 2, then 11, then 46 days." in result["changes"]
    review = Review.objects.get(pk=alice.answer(before["id"])["review"]["id"])
    assert review.parameters == alice.user.active_parameters


def test_a_fit_scores_its_model_and_the_defaults_on_the_same_unseen_reviews(alice):
    give_history(alice, simulated_rows(FORGETFUL, cards=150, days=120, seed=1))
    model = SCHEDULING_MODELS[alice.run("optimize")["model"]]

    fit, history = Fit.objects.get(), load_training_history(alice.user).complete()
    backtester = Backtester(history)
    rows, recalled = backtester.rows, history.recalled[backtester.rows]
    # These are the card's earlier answers that came a day or more after the one before.
    earlier = [[r for r in range(history.first_row[row], row) if history.elapsed_days[r] > 0] for row in rows]
    bins = {
        "elapsed_days": history.elapsed_days[rows],
        "number": np.array([len(each) + 2 for each in earlier]),
        "lapses": np.array([sum(history.rating[each] == AGAIN) for each in earlier]),
    }
    own, defaults = backtester.predict(model), Fsrs6().predict(history)[rows]
    expected = {
        "n": len(rows),
        "remembered": recalled.mean(),
        "predicted": own.mean(),
        "default_predicted": defaults.mean(),
        "rmse_bins": rmse_bins(recalled, own, **bins),
        "default_rmse_bins": rmse_bins(recalled, defaults, **bins),
    }
    assert {name: fit.scores[name] for name in expected} == approx(expected)
    assert fit.scores["rmse_bins"] < fit.scores["default_rmse_bins"]
    assert fit.reason.startswith(
        f"In a test on {len(rows):,} of your past answers, settings tuned to you predicted what you would "
        "remember better than the standard settings did."
    )
    assert "log loss" not in fit.reason


def test_the_context_model_is_chosen_when_answer_times_predict_recall(alice):
    history = simulated_history(cards=200)
    history.duration_ms[:] = np.where(np.roll(history.recalled, -1), 4000, 20_000)
    give_history(alice, history)
    result = alice.run("optimize")
    assert (result["model"], len(result["parameters"])) == ("context", 55)
    assert "takes over" in result["reason"]
    assert alice.get("stats/calibration/")["log_loss"] == approx(result["scores"]["log_loss"])

    assert alice.run("optimize")["parameters"] == result["parameters"]
    assert ParameterSet.objects.count() == 1


def test_a_fit_that_loses_names_its_model_and_any_other_that_did_better(alice, monkeypatch):
    # On this file the lead of Context is close to one standard error. Here it counts as chance.
    monkeypatch.setattr(ModelComparison, "winner", lambda self, incumbent: incumbent)
    alice.import_file(ANKI / "current.apkg")
    result = alice.run("optimize")
    assert result["scores"]["models"]["context"] < result["scores"]["default_log_loss"]
    assert result["reason"].startswith(
        f"In a test on {result['scores']['n']} of your past answers, tuning the memory model FSRS-6 to you "
        "gave worse predictions than the standard settings. The tuned settings are not used."
    )
    assert "did a little better than FSRS-6" in result["reason"]


def test_a_lead_within_a_standard_error_changes_no_model():
    backtester = Backtester(simulated_history())
    y, days = backtester.history.recalled[backtester.rows], backtester.history.day[backtester.rows]
    flat = np.full(len(y), 0.85)
    one_lucky_day = np.where(days == days[0], np.where(y, 0.99, 0.5), flat)
    steady = flat + np.where(y, 0.001, -0.001)

    lucky = ModelComparison(backtester, {"fsrs-6": flat, "fsrs-7": one_lucky_day - 1e-4 * y, "context": flat})
    assert lucky.log_loss("fsrs-7") < lucky.log_loss("fsrs-6")
    assert [lucky.winner(each) for each in ("fsrs-6", "fsrs-7", "context")] == ["fsrs-6", "fsrs-7", "context"]
    assert (
        ModelComparison(backtester, {"fsrs-6": flat, "fsrs-7": flat, "context": steady}).winner("fsrs-6")
        == "context"
    )


def test_weights_that_lose_on_unseen_reviews_are_not_adopted(alice):
    # The learner forgets every card in the first month, and then remembers nine in ten after two days, as the
    # default weights predict.
    outcomes = [1] * 30 + ([3] * 9 + [1]) * 15
    give_history(alice, [row for n, last in enumerate(outcomes) for row in ((n, n, 3), (n, n + 2, last))])

    result = alice.run("optimize")

    assert (result["adopted"], result["parameters"]) == (False, list(Fsrs6().w))
    assert "gave worse predictions" in result["reason"]


@pytest.mark.parametrize(
    ("cards", "missing"), [(0, "120 reviews"), (119, "You have 119"), (200, "5 reviews in which you forgot")]
)
def test_thin_or_one_sided_history_keeps_the_defaults_and_says_what_is_missing(alice, cards, missing):
    give_history(alice, [(card, day, 3) for card in range(cards) for day in (0, 3)])
    result = alice.run("optimize")
    assert not result["adopted"]
    assert missing in result["reason"]


@pytest.mark.parametrize(("forgot", "warned"), [(2, True), (1, False)])
def test_hard_in_place_of_again_is_pointed_out(alice, forgot, warned):
    give_history(
        alice, [row for n in range(100) for row in ((n, 0, 3), (n, 3, [forgot, 2, 3, 3, 3, 3][n % 6]))]
    )
    assert bool(alice.run("optimize")["warnings"]) == warned


@pytest.mark.slow
def test_ten_more_lapses_barely_change_a_fit_and_are_the_only_reviews_scored_since_it(alice, clock):
    rows = simulated_rows(FORGETFUL, cards=650, days=300, seed=4)
    give_history(alice, rows)
    first = alice.run("optimize")
    for _ in range(10):
        card = alice.new_card()
        alice.answer(card, answered_at="2026-04-12T10:00Z")
        alice.answer(card, AGAIN)

    second = alice.run("optimize")

    assert len(rows) > 5000
    before, after = (Fsrs6(each["fsrs6_parameters"]).predict(history_of(rows)) for each in (first, second))
    assert np.nanmean(np.abs(after - before)) < 0.01
    assert (first["since"], second["since"]["n"]) == (None, 10)


def test_going_back_replays_the_cards_and_a_running_fit_does_not_override_it(alice, monkeypatch):
    give_history(alice, simulated_history())
    card = alice.answer(alice.new_card(), EASY)["card"]["id"]
    pasted = alice.post("parameter-sets/", {"weights": SETS["custom_a"]}, status=201)
    alice.patch("model/", {"chosen_by_hand": False})
    assert alice.finish_jobs() == ["replay", "optimize"]
    assert alice.card(card)["stability"] != SETS["custom_a"][3]

    comparison = job.compare_models
    monkeypatch.setattr(
        job,
        "compare_models",
        lambda *a: alice.post(f"parameter-sets/{pasted['id']}/activate/") and comparison(*a),
    )
    result = alice.run("optimize")
    assert "they stay" in result["reason"]
    assert (result["adopted"], result["changes"]) == (False, None)
    alice.finish_jobs()

    assert alice.card(card)["stability"] == SETS["custom_a"][3]
    assert alice.get("model/")["parameter_set"] == pasted["id"]


@pytest.mark.parametrize("form", ["{}", "[{}]\r\n", " ({},) "])
@pytest.mark.parametrize("between", [", ", "\n", " ", ";"])
def test_weights_are_pasted_in_any_usual_form_and_shown_for_copying(alice, client, form, between):
    client.post(links.login_url(alice.user))
    text = form.format(between.join(map(str, SETS["custom_a"])))
    page = client.post("/dashboard/model/", {"save": "paste", "weights": text}, follow=True)
    assert ", ".join(str(float(w)) for w in SETS["custom_a"]) in page.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1, 2, 3", "you gave 3"),
        ("0,5 " * 21, "with a point"),
        ("0.2, x", "is not a number"),
        ("nan " * 21, "Number 1"),
        ("0.5 " * 21, "Number 5"),
    ],
)
def test_bad_weights_name_the_cause_and_change_nothing(alice, client, text, cause):
    client.post(links.login_url(alice.user))
    assert cause in client.post("/dashboard/model/", {"save": "paste", "weights": text}).text
    assert not ParameterSet.objects.exists()


def test_weights_pinned_to_a_preset_outlast_a_fit(alice):
    give_history(alice, simulated_history())
    card = alice.answer(alice.new_card(), EASY)["card"]["id"]
    preset = alice.get("presets/")["results"][0]["id"]
    alice.post("parameter-sets/", {"weights": SETS["custom_a"], "preset": preset}, status=201)
    alice.finish_jobs()
    assert alice.run("optimize")["adopted"]
    assert alice.card(card)["stability"] == SETS["custom_a"][3]


def test_an_admins_pinned_model_overrides_the_learners_even_without_history(alice, admin):
    def model():
        alice.finish_jobs()
        return alice.get("model/")["model"]

    alice.patch("model/", {"pinned": "fsrs-7"})
    assert model() == "fsrs-7"
    alice.patch("admin/model/", {"pinned": "context"}, status=403)
    admin.patch("admin/model/", {"pinned": "context"})
    assert model() == "context"
    alice.patch("model/", {"pinned": "fsrs-6"}, status=409)
    alice.post("parameter-sets/", {"weights": SETS["custom_a"]}, status=409)
    admin.patch("admin/model/", {"pinned": ""})
    assert model() == "fsrs-7"


def test_due_dates_move_only_on_request_as_previewed_and_can_be_put_back(alice, clock):
    *cards, by_hand = (alice.answer(alice.new_card(), EASY)["card"]["id"] for _ in range(4))
    clock.shift(timedelta(days=2))
    alice.act("set_due", [by_hand], days="3")
    assert alice.get("model/reschedule/")["later"] == 0
    alice.post("parameter-sets/", {"weights": [*Fsrs6().w[:3], 60, *Fsrs6().w[4:]]}, status=201)
    alice.finish_jobs()
    before, preview = dict(alice.cards.values_list("pk", "due_day")), alice.get("model/reschedule/")
    assert [preview["later"], sum(preview["due_before"]), sum(preview["due_after"])] == [3, 4, 1]

    result = alice.run("reschedule")

    assert result["moved"] == 3
    assert all(55 <= alice.card(card)["interval_days"] <= 65 for card in cards)
    assert alice.cards.get(pk=by_hand).due_day == before[by_hand]
    assert alice.get("model/reschedule/")["later"] == alice.get("model/reschedule/")["earlier"] == 0
    alice.undo({"id": result["change"]})
    assert dict(alice.cards.values_list("pk", "due_day")) == before


def test_one_fit_is_queued_at_local_night_after_enough_new_answers(alice, bob, clock, monkeypatch):
    def queued(at):
        clock.move_to(datetime.fromisoformat(at))
        for _ in range(2):
            nightly.queue_fits(datetime.now(UTC))
        names = list(Job.objects.unfinished().values_list("owner__username", flat=True))
        alice.finish_jobs(), bob.finish_jobs()
        return names

    monkeypatch.setattr(nightly, "MIN_NEW_ANSWERS", 3)
    bob.patch("settings/", {"timezone": "Atlantic/Azores"})
    for learner in (alice, alice, alice, bob, bob, bob):
        learner.answer(learner.new_card())

    assert queued("2026-04-15T18:00Z") == []
    assert queued("2026-04-16T00:30Z") == ["alice"]
    assert queued("2026-04-16T02:30Z") == ["bob"]
    for learner in (alice, alice, bob, bob):
        clock.shift(timedelta(minutes=1))
        learner.answer(learner.new_card())
    assert queued("2026-04-17T00:30Z") == []
    for learner in (alice, bob):
        learner.answer(learner.new_card())
    User.objects.filter(username="bob").update(fits_nightly=False)
    assert queued("2026-04-20T12:00Z") == ["alice"]  # The server was off at night.


def test_an_import_by_command_is_fitted_that_night(alice, clock):
    alice.import_file(ANKI / "current.apkg")
    nightly.queue_fits(datetime.fromisoformat("2026-04-16T00:30Z"))
    assert alice.finish_jobs() == ["optimize"]


def test_a_fit_that_the_night_missed_runs_the_next_morning(alice, clock):
    alice.import_file(ANKI / "current.apkg")
    # These times are 01:30 and 08:00 in Berlin.
    for at, queued in (("2026-04-15T23:30Z", 0), ("2026-04-16T06:00Z", 1)):
        nightly.queue_fits(datetime.fromisoformat(at))
        assert Job.objects.filter(kind="optimize").count() == queued


def test_imported_history_can_be_dated_again(alice):
    alice.import_file(ANKI / "current.apkg")
    alice.user.timezone = "Asia/Dhaka"
    alice.user.rollover_hour = 23
    alice.user.save()

    assert alice.run("redate")["moved"] > 0

    assert all(review.study_day == alice.user.calendar.day_of(review.at_ms) for review in alice.reviews)
    card = alice.cards.filter(deck__name="General").latest("reps")
    assert card.stability == replayed(Scheduler(), card, histories([card.pk])[card.pk]).fsrs6.stability


def test_pinning_and_unpinning_a_model_without_a_fit_keeps_imported_weights(alice, admin):
    def pin(model):
        admin.patch("admin/model/", {"pinned": model})
        alice.finish_jobs()
        return alice.get("model/")

    card = alice.answer(alice.new_card(), EASY)["card"]["id"]
    imported = ParameterSet.objects.create(
        owner=alice.user, weights={"fsrs-6": SETS["custom_a"]}, origin="imported", trained_through_ms=0
    )
    Preset.objects.update(imported_parameters=imported)
    preset = Preset.objects.get().pk
    alice.post("parameter-sets/", {"weights": SETS["custom_b"], "preset": preset}, status=201)
    assert alice.get("model/")["pinned_presets"] == [preset]

    found = pin("context")
    assert (found["model"], found["fsrs6_parameters"], found["pinned_presets"]) == (
        "context",
        SETS["custom_a"],
        [],
    )
    found = pin("")
    assert (found["model"], found["parameters"], found["parameter_set"]) == ("fsrs-6", SETS["custom_a"], None)
    assert alice.card(card)["stability"] == SETS["custom_a"][3]

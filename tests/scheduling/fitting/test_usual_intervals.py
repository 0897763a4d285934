"""A fitted model's intervals as a learner sees them: on cards, in card info and on the model's page."""

from datetime import timedelta

import numpy as np
import pytest
from pytest import approx

from core.models import Card, User
from scheduling.fitting import job
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.simulation.population import simulated_learner
from tests.security.visiting import browser_of
from tests.support.histories import give_history, simulated_history
from tests.support.learner import AGAIN, EASY, GOOD, HARD
from tests.support.studying import use_model

MODEL_PAGE = "/dashboard/model/"


def fit_to_one_who_seldom_forgets(learner, model):
    give_history(learner, simulated_learner([7, 21]))
    learner.patch("model/", {"pinned": model})
    learner.finish_jobs()
    assert learner.get("parameter-sets/")["results"][0]["origin"] == "fitted"


def wait_until_due(learner, clock, card):
    clock.shift(timedelta(days=learner.card(card)["interval_days"]))


@pytest.mark.parametrize("model", ["fsrs-6", "fsrs-7", "context"])
def test_one_curve_gives_the_interval_the_stability_and_the_recall(alice, clock, model):
    fit_to_one_who_seldom_forgets(alice, model)
    card = alice.new_card()
    for rating in (GOOD, GOOD):
        learnt = alice.answer(card, rating)["card"]
    for rating in (GOOD, EASY, GOOD):
        clock.shift(timedelta(seconds=5))
        repeated = alice.answer(card, rating)["card"]
    assert repeated["stability"] == approx(learnt["stability"])

    for rating in (HARD, HARD, GOOD):
        wait_until_due(alice, clock, card)
        before = alice.card(card)["interval_days"]
        after = alice.answer(card, rating)["card"]
        assert before < after["interval_days"] == approx(after["stability"], rel=0.15, abs=2)

    clock.shift(timedelta(days=after["stability"]))
    assert alice.card(card)["retrievability"] == approx(0.9, abs=1e-3)
    assert alice.search("prop:r>0.899 prop:r<0.901") == [card]


def test_repeats_on_the_same_day_add_no_days_to_a_short_interval(alice, clock):
    use_model(alice, "fsrs-7")
    card, intervals = alice.new_card(), []
    for rating in (AGAIN, GOOD, GOOD, GOOD, EASY, EASY):
        clock.shift(timedelta(minutes=10))
        intervals.append(alice.answer(card, rating)["card"]["interval_days"])
    assert intervals[2:] == [1] * 4


def test_lapses_of_neighbours_and_siblings_change_a_card_by_at_most_half(alice, clock):
    use_model(alice, "context")
    card, *others = alice.many_notes([{"Text": "{{c1::a}} {{c2::b}} {{c3::c}}"}] * 4, note_type="Cloze")
    for each in (card, *others):
        for rating in (HARD, GOOD):
            clock.shift(timedelta(minutes=1))
            alice.answer(each, rating)
    clock.shift(timedelta(days=1))
    reply = alice.answer(card, GOOD)
    alice.post(f"reviews/{reply['review']['id']}/undo/")

    for each in others:
        alice.answer(each, AGAIN)

    assert 1.1 < reply["card"]["stability"] / alice.answer(card, GOOD)["card"]["stability"] <= 1.5


def test_pasted_weights_keep_ankis_intervals_after_a_fit(alice):
    fit_to_one_who_seldom_forgets(alice, "fsrs-6")
    alice.post("parameter-sets/", {"weights": (pasted := Fsrs6((1, 2, 3, 90, *Fsrs6().w[4:]))).w}, status=201)
    alice.finish_jobs()
    card, memory = alice.new_card(), pasted.next_memory(pasted.first_memory(EASY), EASY, 0)
    alice.answer(card, EASY)
    assert alice.answer(card, EASY)["card"]["stability"] == approx(memory.stability)


def test_a_fit_that_fails_a_check_gives_way_to_the_next_model_or_is_not_activated(alice, monkeypatch):
    give_history(alice, simulated_history())
    monkeypatch.setattr(job, "first_fault", lambda walker: "it is odd")
    result = alice.run("optimize")
    assert not result["adopted"]
    assert "FSRS-6 is not used as tuned to you, because it is odd." in result["reason"]
    assert alice.get("model/")["parameter_set"] is None

    monkeypatch.setattr(
        job, "first_fault", lambda walker: None if walker.scheduler.name == "fsrs-7" else "no"
    )
    assert alice.run("optimize")["model"] == "fsrs-7"


def test_the_page_shows_the_intervals_before_and_after_a_change_of_weights(alice):
    browser = browser_of(alice)
    assert "Before: " not in browser.get(MODEL_PAGE).text
    alice.post("parameter-sets/", {"weights": (1, 2, 30, 90, *Fsrs6().w[4:])}, status=201)
    page = browser.get(MODEL_PAGE).text
    assert all(text in page for text in ("Before: 2 → 11 → 46", "30 → "))

    alice.patch("model/", {"chosen_by_hand": False})
    give_history(alice, simulated_history())
    assert "Before, it waited 30, then" in alice.run("optimize")["changes"]
    assert alice.run("optimize")["changes"] == "The time between your reviews stays about the same."


def test_a_waiting_fit_shows_the_intervals_that_it_then_gives(alice):
    alice.post("parameter-sets/", {"weights": (20, 30, 40, 90, *Fsrs6().w[4:])}, status=201)
    history = simulated_history(cards=200)
    history.duration_ms[:] = np.where(np.roll(history.recalled, -1), 4000, 20_000)
    give_history(alice, history)
    assert alice.run("optimize")["better_fit_waits"]
    promised = browser_of(alice).get(MODEL_PAGE).context["waiting_intervals"]

    alice.patch("model/", {"chosen_by_hand": False})
    alice.finish_jobs()

    assert alice.get("model/")["model"] == "context"
    assert browser_of(alice).get(MODEL_PAGE).context["intervals"] == promised


def test_card_info_says_why_the_interval_was_chosen(alice, clock):
    use_model(alice, "fsrs-7")
    card, browser = alice.new_card(), browser_of(alice)

    def info():
        return browser.get(f"/cards/{card}/info/").text

    assert "Why this interval" not in info()
    alice.answer(card, EASY)
    assert "to fall to your target of 90% about 15 days after" in info()
    assert "too few reviews of such cards" in info()
    alice.act("set_due", [card], days="100")
    assert "due after 100 days, because you set that date by hand." in info()


def test_a_search_or_a_date_leaves_cards_out_of_the_fit(alice, clock):
    cards = [alice.new_card(deck) for deck in ("Kept", "Trivia", "Trivia")]
    for _ in range(2):
        for card in cards:
            alice.answer(card, EASY)
        clock.shift(timedelta(days=3))
    browser = browser_of(alice)
    assert "You have 3." in alice.run("optimize")["reason"]

    refused = browser.post(MODEL_PAGE, {"save": "ignore", "ignored_search": "is:nothing"})
    assert 'value="is:nothing"' in refused.text
    assert alice.get("model/")["ignored_search"] == ""
    browser.post(MODEL_PAGE, {"save": "ignore", "ignored_search": "deck:Trivia"})
    page = browser.get(MODEL_PAGE).text
    assert 'value="deck:Trivia"' in page
    assert "The search matches 2 cards." in page
    assert "You have 1. Cards that you leave out" in alice.run("optimize")["reason"]

    alice.patch("model/", {"ignored_search": "", "ignore_reviews_before": "2026-04-16"})
    assert "You have 0." in alice.run("optimize")["reason"]


@pytest.fixture
def sent_away(alice):
    """Return a card that is due in ten years, and one that is due too soon, as an upgrade leaves them."""
    distant, near = (alice.answer(alice.new_card(), EASY)["card"]["id"] for _ in range(2))
    today = Card.objects.get(pk=near).last_answer_day
    for card, days in ((distant, 3650), (near, 1)):
        Card.objects.filter(pk=card).update(due_day=today + days, interval_days=days)
    User.objects.filter(pk=alice.user.pk).update(distant_cards=None)
    alice.run("optimize")
    return distant, near


def test_distant_cards_are_offered_once_with_a_preview_and_undo(alice, sent_away):
    browser, url = browser_of(alice), f"{MODEL_PAGE}reschedule/?only=earlier"
    assert "1 card is due later than we now advise" in browser.get("/").text
    assert "1 would come sooner and 0 later" in browser.get(url).text

    browser.post(url)
    alice.finish_jobs()

    assert [alice.card(card)["interval_days"] for card in sent_away] == [approx(8, abs=2), 1]
    assert "due later" not in browser.get("/").text
    alice.undo(alice.get("changes/")["results"][0])
    alice.run("optimize")
    assert alice.card(sent_away[0])["interval_days"] == 3650
    assert "due later" not in browser.get("/").text


def test_the_offer_can_be_declined(alice, sent_away):
    browser = browser_of(alice)
    browser.post(f"{MODEL_PAGE}reschedule/?only=earlier", {"decline": ""})
    assert "due later" not in browser.get("/").text
    assert alice.card(sent_away[0])["interval_days"] == 3650

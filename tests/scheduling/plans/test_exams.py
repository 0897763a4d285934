"""An exam covers any search, its cards come first in the queue, and its preview says what then happens."""

import numpy as np
import pytest
from pytest import approx

from core.basics.days import now_ms
from scheduling.learner_settings import LearnerSettings
from scheduling.plans.exam_progress import progress_of_exams
from tests.support.learner import EASY
from tests.support.simulated_learner import SimulatedLearner
from tests.support.studying import use_model


@pytest.fixture
def learner(alice, clock):
    return SimulatedLearner(alice, clock)


def tagged(learner, alice, count, tag, deck="Deck"):
    alice.act("add_tags", cards := learner.add_cards(count, deck), tags=[tag])
    return cards


def exam(learner, days, **options):
    return {"kind": "exam", "day": learner.date(days), "recall": 0.95} | options


def queue_ids(alice, deck=None):
    """Return the queue, and assert that the deck list counts the same cards."""
    cards = [card["id"] for card in alice.queue(deck)]
    decks = alice.get("decks/")["results"]
    listed = [each for each in decks if (each["name"] == deck if deck else "::" not in each["name"])]
    assert sum(sum(each["counts"].values()) for each in listed) == len(cards) == len(set(cards))
    return cards


def progress(alice):
    return progress_of_exams(LearnerSettings(alice.user), now_ms())


def test_the_new_cards_of_a_tag_come_first_although_they_are_last_in_their_decks(alice, learner):
    others = learner.add_cards(10, "A")
    in_a, in_b = tagged(learner, alice, 4, "heart", "A"), tagged(learner, alice, 8, "heart", "B")
    alice.set_options("A", new_per_day=5)
    alice.patch(f"decks/{alice.deck('B')}/", {"new_per_day": 0})

    plan = alice.post("plans/", exam(learner, 2, q="tag:heart", name="Heart"), status=201)

    assert (plan["name"], plan["q"], plan["deck"], plan["new_per_day"]) == ("Heart", "tag:heart", None, 6)
    assert queue_ids(alice) == [*in_a, *in_b[:2], others[0]]
    assert queue_ids(alice, "B") == in_b[:2]
    alice.answer(in_a[0], EASY)
    assert queue_ids(alice) == [*in_a[1:], *in_b[:2], others[0]]


def test_only_the_exams_reviews_pass_the_review_limit(alice, learner):
    others, examined = learner.add_cards(6), tagged(learner, alice, 4, "heart")
    for card in others + examined:
        alice.answer(card, EASY)
    alice.post("plans/", exam(learner, 30, q="tag:heart"), status=201)
    learner.wait(1)
    alice.act("set_due", "", days="0")

    for limit, others_shown in ((2, 0), (5, 1)):
        alice.set_options(reviews_per_day=limit)
        cards = queue_ids(alice)
        assert (set(cards[:4]), len(cards)) == (set(examined), 4 + others_shown)
    alice.post("study/more/", {"reviews": 2}, status=204)
    assert len(queue_ids(alice)) == 7


def test_an_exam_takes_one_card_of_a_note_a_day_if_siblings_are_buried(alice, learner):
    notes = [{"Front": f"q{n}", "Back": f"a{n}"} for n in range(6)]
    cards = alice.many_notes(notes, note_type="Basic (and reversed card)")
    alice.set_options(bury_new=True, new_per_day=5)
    alice.post("plans/", exam(learner, 4, q="deck:Deck"), status=201)
    assert queue_ids(alice) == cards[:10:2]


def test_overlapping_exams_share_the_cards_that_both_cover(alice, learner):
    both, second_only = tagged(learner, alice, 6, "x::a"), tagged(learner, alice, 6, "x::b")
    alice.set_options(new_per_day=0)
    alice.post("plans/", exam(learner, 4, q="tag:x::a"), status=201)
    alice.post("plans/", exam(learner, 5, q="tag:x"), status=201)
    assert "already" in alice.post("plans/", exam(learner, 5, q="tag:x"), status=409)["detail"]
    assert queue_ids(alice) == both[:3]

    learner.study(4)

    assert set(learner.memories) == {*both, *second_only}
    assert [(each.unseen, each.is_behind) for each in progress(alice)] == [(0, False), (0, False)]


def test_cards_that_get_the_tag_later_join_and_a_renamed_deck_stays(alice, learner):
    tagged(learner, alice, 2, "heart", "A")
    alice.post("plans/", exam(learner, 9, q="tag:heart or deck:B"), status=201)
    assert progress(alice)[0].cards == 2
    tagged(learner, alice, 1, "heart", "C")
    assert progress(alice)[0].cards == 3
    alice.act("move", learner.add_cards(2, "C"), deck=alice.deck("B"))
    assert progress(alice)[0].cards == 5

    alice.post("plans/", exam(learner, 10, q="deck:A"), status=201)
    alice.patch(f"decks/{alice.deck('A')}/", {"name": "Renamed"})
    assert progress(alice)[1].cards == 2


def test_a_search_by_state_keeps_the_cards_that_it_found(alice, learner):
    first, _ = learner.add_cards(2)
    alice.post("plans/", exam(learner, 9, q="is:new"), status=201)
    alice.answer(first, EASY)
    learner.add_cards(3)
    assert (progress(alice)[0].cards, progress(alice)[0].unseen) == (2, 1)


def test_missed_days_put_the_learner_behind_and_raise_the_new_cards(alice, learner):
    learner.add_cards(36)
    alice.set_options(new_per_day=0)
    alice.post("plans/", exam(learner, 12, deck=alice.deck()), status=201)
    learner.study(1)
    assert (progress(alice)[0].is_behind, progress(alice)[0].unseen) == (False, 32)

    learner.wait(7)

    (found,) = progress(alice)
    assert (found.is_behind, found.new_per_day) == (True, 11)
    assert found.overdue > 0
    assert alice.get("study/next/")["counts"]["new"] == 11


@pytest.mark.parametrize(("has_plan", "model"), [(True, "fsrs-6"), (False, "fsrs-6"), (True, "context")])
def test_the_preview_says_what_studying_then_gives(alice, learner, has_plan, model):
    use_model(alice, model)
    cards = tagged(learner, alice, 15, "exam")
    learner.study(4)
    learner.add_cards(10)
    cards += tagged(learner, alice, 25, "exam")
    alice.set_options(new_per_day=2)
    options = exam(learner, 10, q="tag:exam")
    preview = alice.post("plans/preview/", options)
    if has_plan:
        assert alice.post("plans/", options, status=201)["expected_recall"] == preview["with_plan"]["recall"]

    learner.study(10)

    expected = preview["with_plan" if has_plan else "without_plan"]
    recall = np.mean([learner.recall(pk) if pk in learner.memories else 0 for pk in cards])
    assert expected["unseen"] == len(set(cards) - set(learner.memories)) == (0 if has_plan else 15)
    assert expected["recall"] == approx(recall, abs=0.03)
    assert preview["with_plan"]["minutes"] > preview["without_plan"]["minutes"] > 0


@pytest.mark.parametrize(
    ("options", "field"), [({}, "deck"), ({"q": "tag:none-such"}, "q"), ({"q": "(a"}, "q")]
)
def test_an_exam_without_cards_is_refused(alice, learner, options, field):
    learner.add_cards(1)
    assert field in alice.post("plans/", exam(learner, 5, **options), status=400)


@pytest.mark.parametrize("first_day_away", [0, 2])
def test_a_holiday_before_an_exam_lowers_its_expectation_and_the_preview_says_so(
    alice, learner, client, first_day_away
):
    client.force_login(alice.user)
    learner.add_cards(30)
    alice.post("plans/", exam(learner, 12, deck=alice.deck()), status=201)
    assert "On track" in client.get("/").text
    holiday = {"kind": "holiday", "first_day": learner.date(first_day_away), "last_day": learner.date(13)}
    assert "for your exam “Deck” on 27 April" in client.get("/plans/", holiday).text

    change = alice.post("plans/", holiday, status=201)["change"]

    assert "Short of time" in client.get("/").text
    alice.undo({"id": change})
    assert "On track" in client.get("/").text


def test_the_form_joins_decks_and_tags(alice, learner, client):
    client.force_login(alice.user)
    for deck in ("A", "B b", "C"):
        learner.add_cards(1, deck)
        tagged(learner, alice, 2, "heart", deck)
    form = exam(learner, 9, deck=[alice.deck("A"), alice.deck("B b")], tags="heart lung", recall=95)
    preview = client.get("/plans/", form)
    assert "4 cards, on" in preview.text

    client.post(f"/plans/?{preview.request['QUERY_STRING']}")

    assert "of its 4 cards" in client.get("/plans/").text
    assert "Exam: A, B b, heart, lung" in client.get("/").text
    assert "No card to study matches" in client.get("/plans/", form | {"tags": "lung"}).text

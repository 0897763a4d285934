from datetime import timedelta

import pytest

from analytics.dashboard import stored_sums
from analytics.tasks import store_all_sums
from core.models import Card, User
from core.text.plain import plain_line
from tests.support.files import ANKI
from tests.support.learner import AGAIN, EASY
from tests.support.simulated_learner import SimulatedLearner


@pytest.fixture
def today(client, alice):
    alice.user.set_password("correct horse battery")
    alice.user.save(update_fields=["password"])
    client.force_login(alice.user)
    return lambda: plain_line(client.get("/").text.replace("><", "> <"))


@pytest.fixture
def learner(alice, clock):
    return SimulatedLearner(alice, clock)


def test_a_new_user_is_offered_three_ways_to_begin(today):
    text = today()
    assert [way for way in ("Try a sample deck", "Import a file", "Add a card") if way not in text] == []


def test_the_minutes_follow_the_learners_own_pace(alice, learner, today):
    cards = learner.add_cards(35)
    assert "20 cards to study About 13 minutes 20 new" in today()
    for card in cards[:20]:
        alice.answer(card, EASY, duration_ms=4000)
    learner.wait(1)
    assert "15 cards to study About 4 minutes" in today()


def test_finishing_says_what_was_done_and_when_to_come_back(alice, learner, today):
    first, second = learner.add_cards(2)
    alice.answer(first, EASY, duration_ms=60_000)
    assert "1 card left" in today()
    alice.answer(second, AGAIN, duration_ms=60_000)
    alice.answer(second, EASY, duration_ms=60_000)
    alice.act("set_due", "", days="3")
    assert "Done for today Come back on Saturday 18 April. Answers 3 Minutes 3 Right 67%" in today()
    learner.wait(2)
    assert "Nothing is due today Come back tomorrow." in today()


def test_new_cards_are_a_reason_to_come_back_only_if_the_limit_allows_some(alice, learner, today):
    first, _ = learner.add_cards(2)
    alice.answer(first, EASY)
    alice.act("set_due", [first], days="3")
    alice.set_options(new_per_day=1)
    assert "Come back tomorrow." in today()
    alice.set_options(new_per_day=0)
    assert "Come back on Saturday 18 April." in today()


def test_a_holiday_is_shown_and_keeps_the_streak(alice, learner, today):
    for card in learner.add_cards(2):
        alice.answer(card, EASY)
        learner.wait(1)
    alice.post(
        "plans/", {"kind": "holiday", "first_day": learner.date(0), "last_day": learner.date(4)}, status=201
    )
    learner.wait(3)
    text = today()
    assert "Enjoy your holiday" in text
    assert "Holiday from 17 Apr to 21 Apr 2026" in text
    assert "2 days in a row" in text
    learner.wait(3)
    assert "Start a streak today Your best is 2 days" in today()


@pytest.mark.parametrize("cards_for_a_page", [3000, 0])
def test_a_deck_is_known_as_well_as_the_sum_of_its_cards(alice, today, clock, monkeypatch, cards_for_a_page):
    monkeypatch.setattr(stored_sums, "_MAX_CARDS_FOR_A_PAGE", cards_for_a_page)
    alice.import_file(ANKI / "current.apkg")
    alice.act("suspend", alice.search("deck:General is:review")[:5])
    clock.shift(timedelta(days=100))
    if not cards_for_a_page:
        store_all_sums()
    cards = alice.get("cards/", q="deck:General -is:suspended", page_size=1000)["results"]
    known = round(sum(card["retrievability"] or 0 for card in cards))
    assert f"You know {known} of {len(cards)}" in today()


def test_there_is_at_most_one_piece_of_advice_and_the_most_important_comes_first(
    alice, learner, today, client
):
    def advice():
        return client.get("/").context["advice"]

    cards = learner.add_cards(60)
    assert advice() is None
    alice.act("set_due", "", days="0")
    Card.objects.filter(pk=cards[0]).update(lapses=8)
    learner.wait(1)
    alice.answer(cards[0], AGAIN)
    assert advice().text.startswith("59 cards are overdue")

    alice.post("plans/", {"kind": "backlog", "minutes": 5}, status=201)
    assert advice().url == f"/browse/?q=cid%3A{cards[0]}"
    User.objects.update(calendar_needs_check=True)
    assert "wrong days" in today()
    assert "keep forgetting" not in today()
    User.objects.update(calendar_needs_check=False)
    learner.wait(1)
    alice.patch(f"notes/{alice.card(cards[0])['note']}/", {"fields": {"Front": "A clearer question"}})
    assert advice() is None

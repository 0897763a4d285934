from collections import Counter
from datetime import timedelta

from core.models import Card, Deck, Preset
from scheduling.queue import gathering
from tests.support.learner import AGAIN, EASY


def queue(learner, deck=None):
    reply = learner.get("study/next/", limit=1000, **({"deck": learner.deck(deck)} if deck else {}))
    return [reply["card"], *reply["upcoming"]] if reply["card"] else []


def add(learner, deck, count):
    return [learner.new_card(deck) for _ in range(count)]


def make_due(learner, clock, cards):
    for card in cards:
        learner.answer(card, EASY)
    clock.shift(timedelta(days=30))


def test_each_card_fits_every_limit_up_to_the_selected_deck(alice, monkeypatch):
    monkeypatch.setattr(gathering, "_PAGE", 7)
    add(alice, "P::A", 9), add(alice, "P::B", 17)
    for name, limit in {"P": 10, "P::A": 4, "P::B": 15}.items():
        Deck.objects.filter(name=name).update(new_per_day=limit)

    assert Counter(card["deck_name"] for card in queue(alice, "P")) == {"P::A": 4, "P::B": 6}
    assert len(queue(alice, "P::B")) == 15
    assert [deck["counts"]["new"] for deck in alice.get("decks/")["results"]] == [10, 4, 15]


def test_new_cards_use_up_the_review_limit(alice, clock):
    make_due(alice, clock, add(alice, "Deck", 7))
    add(alice, "Deck", 5)
    Preset.objects.update(reviews_per_day=9)
    assert alice.get("study/next/")["counts"] == {"new": 2, "learning": 0, "review": 7}


def test_what_was_studied_today_counts_until_the_rollover_and_undo_gives_it_back(alice, clock):
    cards = add(alice, "Deck", 3)
    Preset.objects.update(new_per_day=1)
    review = alice.answer(cards[0], EASY)["review"]["id"]
    assert alice.get("study/next/")["finish"]["new_over_limit"] == 2

    alice.post(f"reviews/{review}/undo/")
    assert alice.answer(queue(alice)[0]["id"], EASY)["next"] is None
    clock.move_to("2026-04-16T03:59+02:00")
    assert queue(alice) == []
    clock.shift(60)
    assert [card["id"] for card in queue(alice)] == [cards[1]]


def test_a_learning_card_comes_first_when_due_and_last_before_that(alice, clock):
    failed, other = add(alice, "Deck", 2)
    alice.answer(failed, AGAIN)
    assert [card["id"] for card in queue(alice)] == [other, failed]
    clock.shift(60)
    assert [card["id"] for card in queue(alice)] == [failed, other]


def test_a_card_is_not_shown_twice_running_if_another_is_available(alice, clock):
    first, second = add(alice, "Deck", 2)
    alice.answer(first)
    clock.shift(5)
    assert alice.answer(second, AGAIN)["next"]["id"] == first


def test_new_cards_are_spread_among_reviews_and_the_order_holds_while_answering(alice, clock):
    make_due(alice, clock, add(alice, "Deck", 6))
    add(alice, "Deck", 2)
    planned = queue(alice)

    assert "".join(card["state"][0] for card in planned) == "rrnrrnrr"
    assert [alice.answer(card["id"], EASY)["next"]["id"] for card in planned[:-1]] == [
        c["id"] for c in planned[1:]
    ]


def test_suspended_cards_and_reading_decks_are_in_no_queue(alice):
    alice.post("decks/", {"name": "Reading", "mode": "reading"}, status=201)
    reading = alice.new_card("Reading")
    Card.objects.filter(pk=alice.new_card()).update(suspended=True)

    assert queue(alice) == []
    alice.answer(reading, status=400)


def test_content_that_the_client_has_is_not_sent_again(alice):
    alice.new_card()
    [card] = queue(alice)
    again = alice.get("study/next/", have=card["content_stamp"])["card"]
    assert card.keys() - again.keys() == {"question", "answer", "css"}

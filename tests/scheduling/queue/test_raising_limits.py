from collections import Counter

from tests.scheduling.queue.test_queue import add, make_due
from tests.support.learner import EASY


def more(learner, **numbers):
    learner.post("study/more/", numbers, status=204)


def states(learner, deck=None):
    return Counter(card["state"] for card in learner.queue(deck))


def test_ten_more_are_ten_in_all_decks_together_and_count_once_until_they_are_studied(alice):
    add(alice, "A", 7), add(alice, "B::C", 15), add(alice, "D", 15)
    alice.set_options("A", new_per_day=1)
    for card in alice.queue():
        alice.answer(card["id"], EASY)

    more(alice, new=10)
    more(alice, new=10)

    assert Counter(card["deck_name"] for card in alice.queue()) == {"A": 6, "B::C": 4}
    assert [deck["counts"]["new"] for deck in alice.get("decks/")["results"]] == [6, 4, 4, 0]
    for card in alice.queue():
        alice.answer(card["id"], EASY)
    more(alice, new=10)
    assert len(alice.queue()) == 10


def test_more_new_cards_are_new_cards_although_reviews_are_held_back(alice, clock):
    make_due(alice, clock, add(alice, "Deck", 9))
    add(alice, "Deck", 9)
    alice.set_options(reviews_per_day=2)

    more(alice, new=3)
    assert states(alice) == {"review": 2, "new": 3}
    more(alice, reviews=4)
    assert states(alice) == {"review": 6, "new": 3}
    assert alice.get("decks/")["results"][0]["counts"] == {"new": 3, "learning": 0, "review": 6}


def test_more_reviews_do_not_take_the_place_of_new_cards(alice, clock):
    make_due(alice, clock, add(alice, "P::Old", 9))
    add(alice, "P::New", 3)
    alice.patch(f"decks/{alice.deck('P::Old')}/", {"reviews_per_day": 2})
    alice.patch(f"decks/{alice.deck('P')}/", {"reviews_per_day": 5})
    more(alice, reviews=4)
    assert states(alice) == {"review": 6, "new": 3}


def test_the_options_show_todays_extra_and_clear_it(alice, client):
    add(alice, "P::A", 15)
    alice.set_options("P", new_per_day=2)
    more(alice, new=10)
    alice.set_options("P", new_per_day=1)
    client.force_login(alice.user)
    options = f"/decks/{alice.deck('P::A')}/"
    assert "P › A allows 12 new cards today." in client.get(options).text

    page = client.post(f"{options}usual-limits/", follow=True)

    assert "for today only" not in page.text
    assert len(alice.queue()) == len(alice.queue("P::A")) == 1


def test_a_higher_usual_limit_applies_at_once_and_the_api_clears_the_extra(alice):
    add(alice, "Deck", 9)
    alice.set_options(new_per_day=1)
    more(alice, new=2)
    alice.set_options(new_per_day=5)
    assert len(alice.queue()) == 5

    alice.set_options(new_per_day=1)
    alice.delete("study/more/", status=204)
    assert len(alice.queue()) == 1

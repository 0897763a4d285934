from collections import Counter
from datetime import timedelta
from random import Random

import pytest

from core.basics.days import now_ms
from core.models import Card, Deck, Preset
from core.vocabulary import Phase
from scheduling.learner_settings import LearnerSettings
from scheduling.queue import gathering
from scheduling.queue.orders import shuffled, shuffled_in_sql
from tests.support.files import ANKI, EXPECTED
from tests.support.learner import AGAIN, EASY


def add(learner, deck, count):
    return learner.many_notes([{"Front": "question", "Back": "answer"}] * count, deck)


def make_due(learner, clock, cards):
    for card in cards:
        learner.answer(card, EASY)
    clock.shift(timedelta(days=30))


def test_each_card_fits_every_limit_up_to_the_selected_deck(alice, monkeypatch):
    monkeypatch.setattr(gathering, "_PAGE", 7)
    add(alice, "P::A", 9), add(alice, "P::B", 17)
    for name, limit in {"P": 10, "P::A": 4, "P::B": 15}.items():
        Deck.objects.filter(name=name).update(new_per_day=limit)

    assert Counter(card["deck_name"] for card in alice.queue("P")) == {"P::A": 4, "P::B": 6}
    assert len(alice.queue("P::B")) == 15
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
    assert alice.answer(alice.queue()[0]["id"], EASY)["next"] is None
    clock.move_to("2026-04-16T03:59+02:00")
    assert alice.queue() == []
    clock.shift(60)
    assert [card["id"] for card in alice.queue()] == [cards[1]]


def test_a_learning_card_comes_first_when_due_and_last_before_that(alice, clock):
    failed, other = add(alice, "Deck", 2)
    alice.answer(failed, AGAIN)
    assert [card["id"] for card in alice.queue()] == [other, failed]
    clock.shift(60)
    assert [card["id"] for card in alice.queue()] == [failed, other]


def test_a_card_is_not_shown_twice_running_if_another_is_available(alice, clock):
    first, second = add(alice, "Deck", 2)
    alice.answer(first)
    clock.shift(5)
    assert alice.answer(second, AGAIN)["next"]["id"] == first


def test_new_cards_are_spread_among_reviews_and_the_order_holds_while_answering(alice, clock):
    make_due(alice, clock, add(alice, "Deck", 6))
    add(alice, "Deck", 2)
    planned = alice.queue()

    assert "".join(card["state"][0] for card in planned) == "rrnrrnrr"
    assert [alice.answer(card["id"], EASY)["next"]["id"] for card in planned[:-1]] == [
        c["id"] for c in planned[1:]
    ]


def test_suspended_cards_and_reading_decks_are_in_no_queue(alice):
    alice.post("decks/", {"name": "Reading", "mode": "reading"}, status=201)
    reading = alice.new_card("Reading")
    Card.objects.filter(pk=alice.new_card()).update(suspended=True)

    assert alice.queue() == []
    alice.answer(reading, status=400)


def test_content_that_the_client_has_is_not_sent_again(alice):
    alice.new_card()
    [card] = alice.queue()
    again = alice.get("study/next/", have=card["content_stamp"])["card"]
    assert card.keys() - again.keys() == {"question", "answer", "css"}


def test_the_deck_list_of_the_fixture_counts_as_anki_does(alice):
    alice.import_file(ANKI / "current.apkg")
    # Anki counts a card in a filtered deck under that deck, whereas srsweb counts it under its home deck.
    borrowed = [card["id"] for card in EXPECTED["cards"] if card["filtered_deck"]]
    before = sum(alice.get("study/next/")["counts"].values())
    alice.act("suspend", "cid:" + ",".join(map(str, borrowed)))

    expected = dict(EXPECTED["deck_list_counts"])
    assert before - sum(alice.get("study/next/")["counts"].values()) <= sum(
        expected.pop("Exam cram").values()
    )
    assert {deck["name"]: list(deck["counts"].values()) for deck in alice.get("decks/")["results"]} == {
        name: list(counts.values()) for name, counts in expected.items()
    }


def test_parents_limit_a_subdeck_only_if_asked_to(alice):
    add(alice, "P::B", 6)
    alice.patch(f"decks/{alice.deck('P')}/", {"new_per_day": 2})
    assert len(alice.queue("P::B")) == 6

    alice.patch("settings/", {"parent_limits_apply": True})

    assert len(alice.queue("P::B")) == 2
    assert [deck["counts"]["new"] for deck in alice.get("decks/")["results"]] == [2, 2]


def test_new_cards_can_ignore_the_review_limit(alice, clock):
    make_due(alice, clock, add(alice, "Deck", 3))
    add(alice, "Deck", 4)
    alice.set_options(reviews_per_day=2)
    alice.patch("settings/", {"new_ignores_review_limit": True})
    alice.answer(alice.search("is:new")[0], EASY)

    counts = {"new": 3, "learning": 0, "review": 2}
    assert alice.get("study/next/")["counts"] == alice.get("decks/")["results"][0]["counts"] == counts


def test_studying_more_raises_every_limit_in_the_way_for_one_day(alice, clock):
    add(alice, "P::A", 8)
    alice.set_options("P", new_per_day=1, reviews_per_day=1)
    alice.answer(alice.queue("P")[0]["id"], EASY)

    alice.post("study/more/", {"deck": alice.deck("P"), "new": 3}, status=204)

    assert len(alice.queue("P")) == len(alice.queue()) == 3
    clock.shift(timedelta(days=1))
    assert len(alice.queue()) == 1


def test_learning_ahead_can_be_turned_off(alice):
    alice.answer(alice.new_card(), AGAIN)
    assert len(alice.queue()) == 1
    alice.patch("settings/", {"learn_ahead_minutes": 0})
    assert alice.queue() == []


@pytest.mark.parametrize(
    ("order", "key", "descending"),
    [
        (Preset.ReviewOrder.DUE, "due", False),
        (Preset.ReviewOrder.LOWEST_RECALL, "retrievability", False),
        (Preset.ReviewOrder.HIGHEST_RECALL, "retrievability", True),
        (Preset.ReviewOrder.SHORTEST_INTERVAL, "interval_days", False),
        (Preset.ReviewOrder.LONGEST_INTERVAL, "interval_days", True),
        (Preset.ReviewOrder.HARDEST, "difficulty", True),
        (Preset.ReviewOrder.EASIEST, "difficulty", False),
        (Preset.ReviewOrder.OLDEST, "created", False),
        (Preset.ReviewOrder.NEWEST, "created", True),
        (Preset.ReviewOrder.DECK_THEN_DUE, "deck_name", False),
    ],
)
def test_reviews_come_in_the_presets_order_across_decks_with_other_weights(
    alice, clock, order, key, descending
):
    alice.import_file(ANKI / "current.apkg")
    Preset.objects.update(review_order=order)
    clock.shift(timedelta(days=60))

    values = [card[key] for card in alice.queue() if card["state"] == "review" and card["stability"]]

    assert len(set(values)) > 5
    assert values == sorted(values, reverse=descending)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [0, 2, 4, 1, 3, 5]),
        ({"new_sorting": Preset.NewSorting.AS_GATHERED}, [0, 1, 2, 3, 4, 5]),
        ({"new_gathering": Preset.NewGathering.POSITION_DESCENDING}, [4, 2, 0, 5, 3, 1]),
        ({"bury_new": True, "new_per_day": 2}, [0, 2]),
    ],
)
def test_new_cards_are_picked_and_sorted_as_the_preset_says(alice, options, expected):
    cards = [card for _ in range(3) for card in alice.note(note_type="Basic (and reversed card)")["cards"]]
    alice.set_options(**options)
    assert [cards.index(card["id"]) for card in alice.queue("Deck")] == expected


def test_a_random_order_holds_all_day_and_changes_overnight(alice, clock):
    cards = add(alice, "Deck", 12)
    alice.set_options(new_gathering=Preset.NewGathering.RANDOM_CARDS)
    first = [card["id"] for card in alice.queue()]
    alice.answer(first[0], EASY)

    assert sorted(first) == cards != first
    assert [card["id"] for card in alice.queue()] == first[1:]
    clock.shift(timedelta(days=1))
    assert [card["id"] for card in alice.queue()] != first[1:]


@pytest.mark.parametrize(
    ("mix", "states"),
    [(Preset.Mix.AFTER, "rrrrnn"), (Preset.Mix.BEFORE, "nnrrrr"), (Preset.Mix.MIXED, "rnrrnr")],
)
def test_new_cards_come_before_after_or_among_reviews(alice, clock, mix, states):
    make_due(alice, clock, add(alice, "Deck", 4))
    add(alice, "Deck", 2)
    alice.set_options(new_mix=mix)
    assert "".join(card["state"][0] for card in alice.queue()) == states


def test_the_first_cards_and_the_counts_are_those_of_the_whole_queue(alice):
    names = ["A", "A::B", "A::B::C", "A::D", "E"]
    cards = [card for name in names for card in add(alice, name, 12)]
    user, rng, today = alice.user, Random(1), alice.user.calendar.day_of(now_ms())
    cut_short = 0
    for _ in range(40):
        for card in cards:
            phase = rng.choices([Phase.NEW, Phase.RELEARNING, Phase.REVIEW], [3, 1, 8])[0]
            due_day = None if phase == Phase.NEW else today + rng.randint(-3, 1)
            Card.objects.filter(pk=card).update(phase=phase, due_day=due_day)
        for name in names:
            limits = {
                "reviews_per_day": rng.choice([0, 3, 8, 20, 99]),
                "new_per_day": rng.randint(0, 9),
            }
            Deck.objects.filter(name=name).update(**limits)
        mixes = {name: rng.choice(Preset.Mix.values) for name in ("new_mix", "day_learning_mix")}
        Preset.objects.update(**mixes, review_order=rng.choice(Preset.ReviewOrder.values))
        user.parent_limits_apply, user.new_ignores_review_limit = rng.choices([True, False], k=2)
        deck = rng.choice([None, None, alice.deck("A"), alice.deck("A::B")])

        whole = gathering.todays_queue(LearnerSettings(user), deck, now_ms(), wanted=1000)
        for wanted in (1, 3, 10):
            first = gathering.todays_queue(LearnerSettings(user), deck, now_ms(), wanted)
            assert (first.card_ids, first.counts) == (whole.card_ids[:wanted], whole.counts)
            cut_short += whole.counts.review > wanted
    assert cut_short > 50


def test_the_database_shuffles_as_python_does(alice):
    cards = [alice.new_card() for _ in range(3)]
    keys = (
        alice.cards.annotate(key=shuffled_in_sql("pk", 20_000)).order_by("pk").values_list("key", flat=True)
    )
    assert list(keys) == [shuffled(card, 20_000) for card in cards]


@pytest.mark.parametrize("limit", [3, 20])
def test_the_deck_list_leaves_out_the_siblings_that_will_be_buried(alice, clock, limit):
    pairs = [alice.note("P::A", "Basic (and reversed card)")["cards"] for _ in range(8)]
    make_due(alice, clock, [*pairs[0], *pairs[1], pairs[2][0]])
    alice.answer(pairs[3][0], AGAIN)
    alice.act("move", [pairs[1][1], pairs[4][1]], deck=alice.deck("P::B"))
    alice.set_options("P", bury_new=True, bury_reviews=True, new_per_day=limit)

    listed = {deck["name"]: deck["counts"] for deck in alice.get("decks/")["results"]}

    assert listed == {name: alice.get("study/next/", deck=alice.deck(name))["counts"] for name in listed}
    assert listed["P"] == {"new": min(4, limit - 1), "learning": 1, "review": 3}

import random
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
from pytest import approx

from core.basics.days import now_ms
from core.jobs.queueing import create_job
from core.jobs.running import Paused, run_job
from core.models import Job
from core.writes.writer import writing
from scheduling.card_state.replaying import replay_cards
from scheduling.reading_decks import cycles
from tests.support.learner import EASY


@pytest.fixture
def cards(alice):
    alice.post("decks/", {"name": "Notes", "mode": "reading"}, status=201)
    return [alice.new_card("Notes", Front=f"passage {n}") for n in range(3)]


def access(learner, *cards, days_ago=0, status=200, **extra):
    at = (datetime.now(UTC) - timedelta(days=days_ago)).isoformat()
    return learner.post(
        "accesses/",
        {"accesses": [{"card": card, "key": str(uuid4()), "at": at} | extra for card in cards]},
        status=status,
    )


def stabilities(learner, cards):
    stored = [learner.card(card)["stability"] for card in cards]
    with writing(learner.user) as writer:
        replay_cards(writer, cards)
    assert [learner.card(card)["stability"] for card in cards] == stored, "a replay gives another value"
    return stored


def test_stability_and_recall_match_worked_examples(alice, clock, cards):
    [card] = access(alice, cards[0])["cards"]
    assert [card[key] for key in ("state", "stability", "retrievability", "due")] == ["reading", 10, 1, None]
    clock.shift(timedelta(days=10))
    assert alice.card(cards[0])["retrievability"] == approx(0.9)
    assert access(alice, cards[0])["cards"][0]["stability"] == approx(10.1)
    clock.shift(timedelta(days=2.5))
    # Recall at this access is 0.972175.
    assert access(alice, cards[0])["cards"][0]["stability"] == approx(10.128103, abs=1e-6)


def test_stability_stays_between_the_floor_and_the_maximum(alice, admin, clock, cards):
    admin.patch("admin/reading/", {"initial_stability": 364})
    access(alice, cards[0], days_ago=900)
    admin.patch("admin/reading/", {"initial_stability": 1.03})
    access(alice, cards[1], days_ago=20)
    access(alice, cards[0])
    assert alice.run("downscale")["downscaled"] == 1
    assert stabilities(alice, cards) == [365, 1, None]
    admin.patch("admin/reading/", {"floor": 1.02, "factor": 0.5})
    clock.shift(timedelta(days=7))
    access(alice, cards[2])
    clock.shift(timedelta(days=7))
    # The first card is spared, because it was accessed at the moment of the previous cycle.
    assert alice.run("downscale")["downscaled"] == 0
    clock.shift(timedelta(days=7))
    assert alice.run("downscale")["downscaled"] == 2
    assert stabilities(alice, cards) == [182.5, 1, 1.02]


def test_listing_a_card_is_not_an_access_and_a_repeated_key_counts_once(alice, clock, cards):
    alice.card(cards[0]), alice.search("passage"), alice.get("fading/")
    assert not alice.reviews.exists()
    access(alice, cards[0], cards[0], key="retrieval 17", days_ago=10)
    assert access(alice, cards[0], key="retrieval 17")["cards"][0]["stability"] == 10
    access(alice, cards[1], cards[1])
    assert [review["kind"] for review in alice.get("reviews/")["results"]] == ["access"] * 3


def test_one_key_counts_for_each_of_its_cards(alice, cards):
    access(alice, *cards[:2], key="one search")
    assert [alice.card(card)["stability"] for card in cards[:2]] == [10, 10]


def test_a_bad_batch_changes_nothing(alice, bob, cards):
    assert "not in a reading deck" in access(alice, cards[0], alice.new_card(), status=400)["accesses"][0]
    assert "future" in access(alice, cards[0], days_ago=-1, status=400)["accesses"][0]
    access(alice, cards[0], bob.new_card(), status=404)
    access(alice, *cards[:1] * 1001, status=400)
    alice.answer(cards[0], status=400)
    assert not alice.reviews.exists()


def test_the_first_cycle_comes_a_cycle_after_the_first_access_and_spares_graded_and_opened_cards(
    alice, clock, cards
):
    def beat():
        cycles.queue_cycles(now_ms()), cycles.queue_cycles(now_ms())
        return alice.finish_jobs()

    graded = alice.answer(alice.new_card(), EASY)["card"]
    clock.shift(timedelta(days=30))
    assert beat() == []
    access(alice, *cards[:2])
    clock.shift(timedelta(days=6.9))
    access(alice, cards[1])
    assert beat() == []
    clock.shift(timedelta(days=0.2))
    opened = alice.card(cards[1])["stability"]
    assert (beat(), beat()) == (["downscale"], [])
    assert stabilities(alice, [*cards, graded["id"]]) == [9.5, opened, None, graded["stability"]]

    clock.shift(timedelta(days=70))  # The server was down.
    assert (beat(), beat()) == (["downscale"], [])
    assert stabilities(alice, cards[:2]) == approx([9.025, 0.95 * opened])
    assert [
        (each["downscaled"], each["cards"], each["factor"]) for each in alice.get("cycles/")["results"]
    ] == [(2, 2, 0.95), (1, 2, 0.95)]


def test_a_late_report_takes_back_the_downscale_that_it_would_have_prevented(alice, cards):
    access(alice, cards[0], days_ago=13)
    alice.run("downscale")
    access(alice, cards[0], days_ago=3)
    assert stabilities(alice, cards[:1]) == approx([10.1])


def test_an_interrupted_cycle_applies_once_even_if_a_card_is_accessed_meanwhile(
    alice, clock, cards, monkeypatch
):
    def die_at_the_second_chunk(progress, stage):
        if progress:
            raise Paused

    access(alice, *cards, days_ago=9.5)
    monkeypatch.setattr(cycles, "_CARDS_PER_CHUNK", 1)
    run_job(create_job(alice.user, "downscale").pk, die_at_the_second_chunk)
    assert [alice.card(card)["stability"] for card in cards] == [9.5, 10, 10]
    clock.shift(timedelta(milliseconds=1))
    access(alice, cards[1])
    create_job(alice.user, "downscale")
    assert alice.finish_jobs() == ["downscale", "downscale"]
    assert stabilities(alice, cards) == approx([9.5, 9.595, 9.5])
    assert alice.get("cycles/")["count"] == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_replay_gives_the_stored_stability_whatever_happens(alice, admin, clock, cards, seed):
    rng = random.Random(seed)
    for _ in range(40):
        clock.shift(timedelta(days=rng.choice([0, 0.3, 4])))
        access(alice, *rng.choices(cards, k=rng.randint(0, 2)), days_ago=rng.choice([0, 0, 2, 30]))
        admin.patch(
            "admin/reading/", {"initial_stability": rng.choice([3, 10]), "floor": rng.choice([1, 2.9])}
        )
        if rng.random() < 0.5:
            alice.run("downscale")
        if rng.random() < 0.2 and (latest := alice.reviews.order_by("at_ms").last()):
            alice.post(f"reviews/{latest.pk}/undo/")
        stabilities(alice, cards)
    assert sum(each["downscaled"] for each in alice.get("cycles/")["results"]) > 0


def test_fading_offers_a_few_a_day_lowest_first_and_makes_no_backlog(alice, clock, cards):
    more = [alice.new_card("Notes::Inner", Front=f"more {n}") for n in range(9)]
    for days, card in enumerate(more):
        access(alice, card, days_ago=days + 1)
    offered = [card["id"] for card in alice.get("fading/")["cards"]]
    assert offered == more[::-1][:7] == alice.search("is:reading prop:r<1", order="retrievability")[:7]
    access(alice, *offered, from_fading=True)
    assert (alice.get("fading/")["cards"], len(alice.get("fading/", more=True)["cards"])) == ([], 2)
    clock.shift(timedelta(days=100))
    assert (len(alice.get("fading/")["cards"]), alice.queue(), alice.search("is:due or is:new")) == (
        7,
        [],
        [],
    )


def test_a_card_made_graded_starts_as_new_and_each_mode_keeps_its_own_memory(alice, clock, cards):
    access(alice, cards[0], days_ago=5)
    change = alice.act("make_graded", [cards[0]])
    [card] = alice.queue()
    assert [card[key] for key in ("id", "state", "stability", "deck_name")] == [
        cards[0],
        "new",
        None,
        "Notes::Graded",
    ]
    reply = alice.answer(cards[0], EASY)
    assert reply["review"]["predicted"] is None
    alice.patch(f"decks/{card['deck']}/", {"mode": "reading"})
    assert (alice.card(cards[0])["stability"], alice.card(cards[0])["due"]) == (10, None)
    alice.patch(f"decks/{card['deck']}/", {"mode": "graded"})
    assert alice.card(cards[0])["stability"] == reply["card"]["stability"]
    alice.undo(change)
    assert stabilities(alice, cards[:1]) == [10]


def test_accesses_are_left_out_of_statistics_and_fits_but_survive_an_export(alice, bob, cards, export):
    for days in (30, 20, 10):
        access(alice, *cards[:2], days_ago=days)
    assert alice.get("stats/calibration/")["n"] == alice.get("stats/retention/")["n"] == 0
    assert "You have 0" in alice.run("optimize")["reason"]
    bob.import_file(export(alice, "package"))
    assert stabilities(bob, bob.search("is:reading")) == stabilities(alice, cards)


def test_only_admins_change_the_rule_and_only_within_bounds(alice, admin):
    alice.patch("admin/reading/", {"factor": 0.9}, status=403)
    for name, value in {"factor": 1.1, "floor": 11, "cycle_days": 0, "initial_stability": 400}.items():
        assert name in admin.patch("admin/reading/", {name: value}, status=400)
    assert admin.get("admin/reading/") == {
        "initial_stability": 10,
        "factor": 0.95,
        "floor": 1,
        "cycle_days": 7,
    }
    assert not Job.objects.exists()

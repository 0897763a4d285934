from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from threading import Barrier
from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from pytest import approx

from collection.editing.purging import purge
from core.basics.days import now_ms
from core.basics.errors import Conflict
from core.models import Card, Review
from core.vocabulary import Rating
from scheduling.memory.models.fsrs import Memory
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.study.answering import answer_card
from scheduling.study.recording import Answer
from tests.support.learner import AGAIN, EASY, GOOD

MODEL = Fsrs6()


def state(card_id):
    return Card.objects.values(*Card.SCHEDULE_FIELDS, *Card.MEMORY_FIELDS).get(pk=card_id)


def test_an_answer_updates_memory_and_logs_what_was_predicted_before_it(alice, clock):
    card = alice.new_card()
    first = alice.answer(card, EASY)
    clock.shift(timedelta(days=10))
    second = alice.answer(card, GOOD)

    memory = MODEL.first_memory(EASY)
    assert first["review"]["predicted"] is None
    assert second["review"]["predicted"] == approx(MODEL.recall(memory, 10))
    assert (second["card"]["stability"], second["card"]["difficulty"]) == approx(
        MODEL.next_memory(memory, GOOD, 10)
    )
    assert second["review"]["study_day"] == "2026-04-25"


def test_the_card_gets_the_interval_on_its_button_even_if_retention_changed_meanwhile(alice, admin):
    card = alice.card(alice.new_card())
    admin.patch("admin/retention/", {"default": 0.7})

    answered = alice.answer(card["id"], EASY, offer=card["offer"])

    assert date.fromisoformat(answered["card"]["due"]) == date(2026, 4, 15) + timedelta(
        seconds=card["intervals"][3]
    )
    assert answered["review"]["desired_retention"] == 0.9


def test_another_cards_signed_next_states_are_ignored(alice, admin):
    borrowed = alice.card(alice.new_card())["offer"]
    admin.patch("admin/retention/", {"default": 0.7})
    assert alice.answer(alice.new_card(), EASY, offer=borrowed)["review"]["desired_retention"] == 0.7


def test_an_answer_sent_twice_counts_once(alice):
    card, key = alice.new_card(), str(uuid4())
    first, second = (alice.answer(card, key=key, version=0) for _ in range(2))

    assert second == first
    assert alice.reviews.count() == 1


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("same_key", [True, False])
def test_answers_at_the_same_moment_count_once(alice, same_key):
    card, key, start = alice.new_card(), uuid4(), Barrier(6)

    def send(_):
        start.wait()
        try:
            return answer_card(
                alice.user, Answer(card, Rating.GOOD, key if same_key else uuid4(), 0), now_ms=now_ms()
            ).review.pk
        except Conflict:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(send, range(6)))

    assert results.count(alice.reviews.get().pk) == (6 if same_key else 1)
    assert state(card)["reps"] == 1


def test_a_stale_version_is_refused_unless_the_answer_waited_in_an_outbox(alice, clock):
    card = alice.new_card()
    alice.answer(card)
    clock.shift(600)

    alice.answer(card, version=0, status=409)
    alice.answer(card, version=0, answered_at="2026-04-15T08:05:00Z")

    assert alice.reviews.count() == 2


@pytest.mark.parametrize("arrival", [(0, 1, 2), (0, 2, 1), (2, 1, 0), (1, 2, 0)])
def test_late_answers_leave_the_card_as_if_they_had_come_in_order(alice, arrival):
    answers = [
        (EASY, "2026-03-01T10:00:00Z"),
        (GOOD, "2026-03-09T10:00:00Z"),
        (AGAIN, "2026-04-01T10:00:00Z"),
    ]
    card = alice.new_card()
    for rating, at in (answers[index] for index in arrival):
        alice.answer(card, rating, version=0, answered_at=at)

    memory = MODEL.next_memory(MODEL.next_memory(MODEL.first_memory(EASY), GOOD, 8), AGAIN, 23)
    shown = alice.card(card)
    assert (shown["stability"], shown["difficulty"]) == approx(memory)
    assert (shown["state"], shown["due"], shown["lapses"]) == ("relearning", "2026-04-01T10:10:00Z", 1)
    assert [row["phase_before"] for row in alice.get("reviews/", card=card)["results"]] == [
        "new",
        "review",
        "review",
    ]


@pytest.mark.parametrize("month", ["2026-01-20", "2026-07-20"])
def test_answers_either_side_of_midnight_are_one_study_day_in_any_season(alice, clock, month):
    clock.move_to(f"{month}T12:00Z")
    card = alice.new_card()
    for at in ("2026-01-11T03:30+01:00", "2026-01-10T23:00+01:00"):
        alice.answer(card, answered_at=at)
    assert state(card)["stability"] == approx(2.3065)


def test_repeating_good_within_minutes_adds_no_stability(alice, clock):
    card = alice.new_card()
    stability = alice.answer(card, EASY)["card"]["stability"]
    for _ in range(10):
        clock.shift(60)
        assert alice.answer(card)["card"]["stability"] == approx(stability)


@pytest.mark.parametrize(
    "bad",
    [
        {"rating": 5},
        {"key": "no"},
        {"duration_ms": -1},
        {"answered_at": "2030-01-01T00:00Z"},
        {"version": None},
    ],
)
def test_bad_input_names_its_field(alice, bad):
    assert alice.answer(alice.new_card(), status=400, **bad).keys() == bad.keys()
    assert not alice.reviews.exists()


def test_undo_is_exact_and_a_retry_cannot_bring_the_answer_back(alice, clock):
    card, key = alice.new_card(), str(uuid4())
    first = alice.answer(card, EASY)["review"]["id"]
    clock.shift(timedelta(days=9))
    before = state(card)
    second = alice.answer(card, AGAIN, key=key)["review"]["id"]

    alice.post(f"reviews/{first}/undo/", status=409)
    alice.post(f"reviews/{second}/undo/")
    alice.answer(card, AGAIN, key=key)

    assert state(card) == before
    assert [row["id"] for row in alice.get("reviews/", card=card)["results"]] == [first]
    assert alice.post(f"reviews/{first}/undo/")["card"]["state"] == "new"
    assert Review.objects.filter(undone=True).count() == 2


def test_the_query_count_of_an_answer_does_not_grow_with_the_collection(alice, clock):
    def queries():
        card = alice.new_card()
        with CaptureQueriesContext(connection) as captured:
            alice.answer(card, EASY, version=0)
        return len(captured)

    alice.new_card()
    few = queries()
    for number in range(15):
        alice.answer(alice.note(f"Deck {number}", "Basic (and reversed card)")["cards"][0])
    assert queries() == few


@pytest.mark.parametrize("has_start_state", [False, True])
def test_answers_keep_their_real_time_after_a_review_dated_in_the_future(alice, clock, has_start_state):
    card = alice.new_card()
    alice.answer(card, EASY)
    clock.shift(timedelta(days=400))
    alice.answer(card)
    alice.reviews.update(key=None, reps_before=None)  # Now they are as if imported.
    if has_start_state:
        start = {"start_ms": now_ms(), "start_day": state(card)["last_answer_day"]}
        Card.objects.update(start_stability=5, start_difficulty=5, **start)
    clock.shift(timedelta(days=-390))
    change = alice.act("set_due", [card], days="0")
    clock.shift(60)

    first = alice.answer(card, AGAIN)
    clock.shift(timedelta(days=3))
    second = alice.answer(card, EASY)

    assert [each["review"]["at"][:16] for each in (first, second)] == ["2026-04-25T08:01", "2026-04-28T08:01"]
    assert (first["card"]["state"], second["card"]["state"]) == ("relearning", "review")
    memory = Memory(first["card"]["stability"], first["card"]["difficulty"])
    assert second["card"]["stability"] == approx(MODEL.next_memory(memory, EASY, 3).stability)
    answered = state(card)
    alice.run("replay")
    assert state(card) == approx(answered)
    assert alice.reviews.count() == 5
    for reply in (second, first):
        alice.post(f"reviews/{reply['review']['id']}/undo/")
    assert alice.undo(change)["left"] == 0


def test_an_answer_that_waited_is_kept_as_history_when_its_card_has_lost_its_note(alice, bob, clock):
    card = alice.new_card()
    alice.answer(card, EASY)
    alice.act("delete", [card])
    clock.shift(timedelta(days=40))
    purge(now_ms())

    bob.answer(card, answered_at="2026-04-15T09:00Z", status=404)
    reply = alice.answer(card, answered_at="2026-04-15T09:00Z")

    assert reply["card"] is None
    assert [review["rating"] for review in alice.get("reviews/")["results"]] == [EASY, GOOD]

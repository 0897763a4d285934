"""Tests of `POST answers/`, which takes the answers that had to wait."""

import random
from datetime import timedelta
from itertools import product
from unittest.mock import patch
from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core.api.fields import iso_instant
from core.basics.days import DAY_MS, now_ms
from core.models import Card, Job, Review
from core.vocabulary import Rating
from scheduling.intervals.fuzz import fuzz_range
from scheduling.intervals.next_states import NextStatesCalculator
from scheduling.learner_settings import LearnerSettings
from scheduling.models import ContextRecord, LearnerContext
from scheduling.study import answering, late_answers
from tests.support.learner import AGAIN, EASY, GOOD
from tests.support.studying import use_model

MINUTE_MS = 60_000


def waited(card, rating, ms_ago, **extra):
    return {
        "card": card,
        "rating": rating,
        "key": str(uuid4()),
        "answered_at": iso_instant(now_ms() - ms_ago),
    } | extra


def send(learner, answers):
    return learner.post("answers/", {"answers": answers})["results"]


def send_singly(learner, answers):
    for answer in answers:
        learner.post(f"cards/{answer['card']}/answer/", answer | {"version": 0})


def two_card_notes(learner, count):
    texts = ({"Text": f"{{{{c1::{n}}}}} {{{{c2::b}}}}"} for n in range(count))
    return learner.many_notes(texts, note_type="Cloze")


def random_answers(cards, seed, count=120):
    """Return answers of the last 20 days, oldest first. Each names its card by its place in `cards`."""
    rng = random.Random(seed)
    ages = sorted(
        (rng.randrange(20) * DAY_MS + rng.randrange(30 * MINUTE_MS) for _ in range(count)), reverse=True
    )
    return [
        waited(
            rng.choice(cards),
            rng.choices([1, 2, 3, 4], [3, 1, 5, 1])[0],
            age,
            duration_ms=rng.randrange(20_000),
        )
        for age in ages
    ]


def outcome(learner):
    """Return what must not depend on how the answers were sent. Fuzz depends on ids, so is left out."""
    cards = learner.cards.order_by("pk")
    columns = (
        "phase",
        "steps_left",
        "due_ms",
        "reps",
        "lapses",
        "suspended",
        "note__tags",
        *Card.MEMORY_FIELDS,
    )
    reviews = learner.reviews.order_by("at_ms").values_list("at_ms", "rating", "phase_before")
    return list(cards.values_list(*columns)), list(reviews)


@pytest.fixture
def small_chunks():
    with patch.object(answering, "_ANSWERS_PER_CHUNK", 25):
        yield


@pytest.mark.parametrize("model", [None, "context"])
def test_a_shuffled_batch_ends_as_single_answers_in_order_do(alice, bob, model, small_chunks):
    for learner in (alice, bob):
        cards = two_card_notes(learner, 6)
        learner.set_options(leech_threshold=2, leech_suspends=True)
        if model:
            use_model(learner, model)
        answers = random_answers(cards, seed=1)
        if learner is alice:
            send_singly(alice, answers)
        else:
            random.Random(2).shuffle(answers)
            results = send(bob, answers)

    assert [(each["key"], each["status"]) for each in results] == [
        (each["key"], "stored") for each in answers
    ]
    assert outcome(bob) == outcome(alice)
    assert bob.cards.filter(suspended=True).exists()
    predictions = [list(each.reviews.order_by("at_ms").values_list("predicted")) for each in (alice, bob)]
    assert predictions[0] == predictions[1]
    assert bob.finish_jobs() == []
    if model:
        records = [LearnerContext.objects.get(learner=each.user).record for each in (alice, bob)]
        assert bytes(records[0]) == bytes(records[1])


@pytest.mark.parametrize("model", [None, "context"])
def test_two_devices_both_keep_their_answers_in_order_of_time(alice, bob, model, small_chunks):
    for learner in (alice, bob):
        cards = two_card_notes(learner, 6)
        if model:
            use_model(learner, model)
        answers = random_answers(cards, seed=3)
        if learner is alice:
            send_singly(alice, answers)
    send(bob, answers[::2])
    replays = patch.object(late_answers, "histories", wraps=late_answers.histories)

    with replays as histories:
        send(bob, answers[1::2])

    replayed = [call.args[0][0] for call in histories.call_args_list]
    assert sorted(replayed) == sorted(set(replayed)) != []
    assert bob.finish_jobs() == (["rebuild_context"] if model else [])
    (cards_of_bob, reviews_of_bob), (cards_of_alice, reviews_of_alice) = outcome(bob), outcome(alice)
    assert reviews_of_bob == reviews_of_alice
    for of_bob, of_alice in zip(cards_of_bob, cards_of_alice, strict=True):
        assert of_bob[:7] == of_alice[:7]
        assert of_bob[7:11] == pytest.approx(of_alice[7:11])


def test_a_batch_starts_two_rebuilds_at_most_however_soon_a_worker_takes_them(alice, small_chunks):
    cards = two_card_notes(alice, 30)
    use_model(alice, "context")
    send(alice, [waited(card, GOOD, 0) for card in cards])
    record, rebuilds = answering.record_answers, Job.objects.filter(kind="rebuild_context")

    def record_after_a_worker_began(*arguments):
        rebuilds.update(status=Job.Status.RUNNING)
        return record(*arguments)

    with patch.object(answering, "record_answers", record_after_a_worker_began):
        send(alice, [waited(card, AGAIN, DAY_MS) for card in cards])

    assert sorted(rebuilds.values_list("status", flat=True)) == ["queued", "running"]


def test_a_batch_that_dies_leaves_its_rebuild_and_can_be_sent_again(alice, small_chunks):
    cards = two_card_notes(alice, 30)
    use_model(alice, "context")
    send(alice, [waited(card, GOOD, 0) for card in cards])
    answers, record, calls = [waited(card, AGAIN, DAY_MS) for card in cards], answering.record_answers, []

    def die_in_the_second_chunk(*arguments):
        calls.append(1)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return record(*arguments)

    with patch.object(answering, "record_answers", die_in_the_second_chunk), pytest.raises(KeyboardInterrupt):
        send(alice, answers)

    assert alice.finish_jobs() == ["rebuild_context"]
    assert {each["status"] for each in send(alice, answers)} == {"stored"}
    assert alice.reviews.count() == 2 * len(cards)


def test_a_refused_answer_has_its_reason_and_does_not_stop_the_rest(alice, bob):
    card, of_bob = alice.new_card(), bob.new_card()
    alice.post("decks/", {"name": "Reading", "mode": "reading"}, status=201)
    answers = [
        waited(of_bob, GOOD, 9000),
        waited(alice.new_card("Reading"), GOOD, 8000),
        waited(card, GOOD, -DAY_MS),
        waited(card, 5, 7000),
        waited(card, GOOD, 6000, practice=999),
        {"card": card, "rating": GOOD},
        waited(card, EASY, 5000),
    ]

    results = send(alice, answers)

    assert [each.get("reason") for each in results] == [
        "This card does not exist any more.",
        "Cards in a reading deck are not graded.",
        "This time is in the future.",
        "rating: Ensure this value is less than or equal to 4.",
        "The practice that this answer was part of has ended.",
        "key: This field is required. answered_at: This field is required.",
        None,
    ]
    assert [each["status"] for each in results] == ["refused"] * 6 + ["stored"]
    assert list(Review.objects.values_list("pk", "card", "rating")) == [(results[-1]["review"], card, EASY)]


def test_a_key_counts_once_within_a_batch_between_batches_and_after_an_undo(alice):
    answer = waited(alice.new_card(), EASY, 5000)
    first, second = send(alice, [answer, answer])
    alice.post(f"reviews/{first['review']}/undo/")

    assert first == second == send(alice, [answer])[0]
    assert list(Review.objects.values_list("undone", flat=True)) == [True]


def test_answers_at_the_same_instant_keep_the_order_of_the_request(alice):
    card = alice.new_card()
    send(alice, [waited(card, rating, 5000) for rating in (3, 1, 2, 4)])
    assert list(alice.reviews.order_by("at_ms").values_list("rating", flat=True)) == [3, 1, 2, 4]


@pytest.mark.parametrize("answers", [None, "text", [1], [{}] * 1001])
def test_a_request_that_is_no_list_of_up_to_1000_answers_is_refused_whole(alice, answers):
    assert "answers" in alice.post("answers/", {"answers": answers}, status=400)


def test_an_offer_holds_for_the_first_answer_and_is_ignored_for_the_second(alice, clock):
    card = alice.new_card()
    shown = alice.card(card)
    alice.set_options(learn_steps_s=[5, 7])
    clock.shift(timedelta(minutes=5))

    send(alice, [waited(card, AGAIN, ago, offer=shown["offer"]) for ago in (2 * MINUTE_MS, MINUTE_MS)])

    assert list(alice.reviews.order_by("at_ms").values_list("interval_after_s", flat=True)) == [60, 5]


def test_practice_that_does_not_reschedule_leaves_the_card_alone(alice):
    card = alice.new_card()
    practice = alice.post("study/practice/", {"q": "", "reschedule": False}, status=201)["id"]
    send(alice, [waited(card, EASY, 0, practice=practice)])
    assert [each["kind"] for each in alice.get("reviews/")["results"]] == ["practice"]
    assert alice.card(card)["state"] == "new"


def test_a_sibling_is_buried_by_the_state_that_it_has_at_that_point_of_the_batch(alice):
    first, second, third, fourth = two_card_notes(alice, 2)
    alice.set_options(bury_new=True)

    results = send(alice, [waited(first, GOOD, 3000), waited(second, GOOD, 2000), waited(third, GOOD, 1000)])

    assert alice.search("is:buried") == [
        second,
        fourth,
    ]  # The first card was in its steps, and so was spared.
    alice.post(f"reviews/{results[2]['review']}/undo/")
    assert alice.search("is:buried") == [second]


def test_the_last_answers_of_a_batch_can_be_undone_without_a_rebuild(alice):
    cards = two_card_notes(alice, 2)
    use_model(alice, "context")
    for result in reversed(send(alice, [waited(card, GOOD, 9000 - card) for card in cards])):
        alice.post(f"reviews/{result['review']}/undo/")
    assert alice.finish_jobs() == []
    assert not ContextRecord.objects.filter(kind=ContextRecord.Kind.CARD).exists()


def test_late_answers_on_both_sides_of_a_due_date_that_was_set_by_hand(alice, bob, clock):
    cards = {learner: learner.new_card() for learner in (alice, bob)}
    for learner, card in cards.items():
        learner.act("set_due", [card], days="0")
    clock.shift(timedelta(days=3))
    for learner, card in cards.items():
        learner.answer(card, GOOD)
    ratings_and_ages = [(GOOD, 5 * DAY_MS), (EASY, 4 * DAY_MS), (AGAIN, 2 * DAY_MS), (GOOD, DAY_MS)]

    send_singly(alice, [waited(cards[alice], *each) for each in ratings_and_ages])
    send(bob, [waited(cards[bob], *each) for each in ratings_and_ages])

    assert outcome(bob) == outcome(alice)


def test_load_balancing_counts_the_earlier_answers_of_the_batch(alice):
    cards = alice.many_notes({"Front": f"{n}"} for n in range(100))
    send(alice, [waited(card, EASY, 1000) for card in cards])
    intervals = list(alice.cards.values_list("interval_days", flat=True))
    days = fuzz_range(alice.cards.first().stability, 1, 36500)
    # Without the earlier answers, the preference for short intervals would give the first day about 40 cards.
    assert max(map(intervals.count, days)) <= 32
    assert set(intervals) == set(days)


def test_a_batch_takes_as_many_queries_for_twenty_answers_as_for_two(alice):
    cards = alice.many_notes({"Front": f"{n}"} for n in range(23))
    send(alice, [waited(cards[0], EASY, 9000)])
    counts = []
    for some in (cards[1:3], cards[3:]):
        with CaptureQueriesContext(connection) as queries:
            send(alice, [waited(card, EASY, 1000) for card in some])
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_burial_that_waited_ends_with_its_own_day(alice):
    yesterday, today, again = (alice.new_card() for _ in range(3))
    alice.act("bury", [today, again], at=iso_instant(now_ms() - MINUTE_MS))
    alice.act("bury", [yesterday, again], at=iso_instant(now_ms() - DAY_MS))
    assert alice.search("is:buried") == [today, again]


@pytest.mark.parametrize("model", [None, "context"])
def test_an_answer_without_an_offer_gets_the_interval_that_its_button_would_have_shown(alice, model):
    cards = two_card_notes(alice, 10)
    if model:
        use_model(alice, model)
    send(alice, random_answers(cards, seed=4, count=60))
    calculator = NextStatesCalculator(settings := LearnerSettings(alice.user), alice.cards)

    for card, rating in product(settings.cards(cards).values(), Rating):
        alone = calculator.next_states_for(card, now_ms(), rating)
        assert alone.outcomes[rating] == calculator.next_states(card, now_ms()).outcomes[rating]

"""Tests plans together with each other, with rescheduling, with answers and with interruptions."""

from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from core.basics.days import now_ms, to_date
from core.jobs.queueing import HEARTBEAT_TIMEOUT, create_job, requeue_dead
from core.jobs.running import run_job
from core.models import Card, Job
from tests.support.between_chunks import Killed, before_chunk, kill
from tests.support.learner import AGAIN, EASY


@pytest.fixture
def cards(alice, clock):
    """Return 30 cards that are due in 1 to 15 days, and that a rescheduling would make due soon."""
    cards = alice.many_notes({"Front": str(number)} for number in range(30))
    for card in cards:
        alice.answer(card, EASY)
    clock.shift(timedelta(days=2))
    for number, card in enumerate(cards):
        Card.objects.filter(pk=card).update(due_day=today(alice) + 1 + number % 15)
    alice.set_options(desired_retention=0.97)
    return cards


def today(learner):
    return learner.user.calendar.day_of(now_ms())


def due_in(learner):
    return {pk: day and day - today(learner) for pk, day in learner.cards.values_list("pk", "due_day")}


def stored(card):
    return Card.objects.values(*Card.SCHEDULE_FIELDS, *Card.MEMORY_FIELDS).get(pk=card)


def holiday(learner, first, last):
    first_day, last_day = (to_date(today(learner) + days).isoformat() for days in (first, last))
    return {"kind": "holiday", "first_day": first_day, "last_day": last_day}


def due_between(learner, first, last):
    return sum(first <= days <= last for days in due_in(learner).values() if days is not None)


def assert_as_previewed(learner, preview, before):
    after = due_in(learner)
    assert preview["earlier"] == sum(after[pk] < before[pk] for pk in after)
    assert preview["later"] == sum(after[pk] > before[pk] for pk in after)
    waits = [max(days, 0) for days in after.values()]
    assert preview["due_after"] == [waits.count(days) for days in range(len(preview["due_after"]))]


@pytest.mark.parametrize("chunk", [0, 1, 2])
def test_the_first_plan_holds_when_making_a_second_is_killed_and_a_job_finishes_it(alice, cards, chunk):
    before = due_in(alice)
    alice.post("plans/", holiday(alice, 3, 7), status=201)
    second = holiday(alice, 8, 12)

    with before_chunk(chunk, kill), pytest.raises(Killed):
        alice.post("plans/", second, status=201)

    assert due_between(alice, 3, 7) == 0
    assert alice.finish_jobs() == ["replan"]
    assert due_between(alice, 3, 12) == 0
    for plan in alice.get("plans/")["results"]:
        alice.undo({"id": plan["change"]})
    assert due_in(alice) == before
    assert not Job.objects.unfinished().exists()


def test_a_plan_holds_when_a_rescheduling_is_killed_and_the_result_counts_all_attempts(alice, cards):
    alice.post("plans/", holiday(alice, 0, 4), status=201)
    before, preview = due_in(alice), alice.get("model/reschedule/")
    job = create_job(alice.user, "reschedule")

    with before_chunk(2, kill), pytest.raises(Killed):
        run_job(job.pk)

    assert due_in(alice) != before
    assert due_between(alice, -99, 4) == 0
    requeue_dead(timezone.now() + 2 * HEARTBEAT_TIMEOUT)
    alice.finish_jobs()
    job.refresh_from_db()
    assert_as_previewed(alice, preview, before)
    assert job.result["moved"] == preview["earlier"] + preview["later"]


def test_a_plan_holds_again_after_an_undo_was_killed(alice, cards):
    with before_chunk(None, None):  # Small chunks give the change several parts.
        plan = alice.post("plans/", holiday(alice, 3, 12), status=201)
    with before_chunk(1, kill), pytest.raises(Killed):
        alice.undo({"id": plan["change"]})
    alice.finish_jobs()
    assert len(alice.get("plans/")["results"]) == 1
    assert due_between(alice, 3, 12) == 0


def test_two_plans_that_are_made_at_once_both_hold(alice, cards):
    with before_chunk(1, lambda: alice.post("plans/", holiday(alice, 8, 12), status=201)):
        alice.post("plans/", holiday(alice, 3, 7), status=201)
    assert due_between(alice, 3, 12) == 0


def test_the_preview_of_a_rescheduling_includes_the_plans(alice, cards, client):
    assert alice.get("model/reschedule/")["due_after"][0] > 0
    alice.post("plans/", holiday(alice, 0, 4), status=201)
    client.force_login(alice.user)
    before, preview = due_in(alice), alice.get("model/reschedule/")
    loads = client.get("/dashboard/model/reschedule/").context["loads"]

    result = alice.run("reschedule")

    assert loads[0] == ("Due today", 0, 0)
    assert_as_previewed(alice, preview, before)
    assert result["moved"] == preview["earlier"] + preview["later"] > 0


@pytest.mark.parametrize("holiday_first", [True, False])
def test_the_preview_of_a_second_plan_is_what_happens(alice, cards, holiday_first):
    day = to_date(today(alice) + 10).isoformat()
    plans = [holiday(alice, 3, 7), {"kind": "exam", "deck": alice.deck(), "day": day, "recall": 0.97}]
    first, second = plans if holiday_first else plans[::-1]
    alice.post("plans/", first, status=201)
    before, preview = due_in(alice), alice.post("plans/preview/", second)

    plan = alice.post("plans/", second, status=201)

    assert_as_previewed(alice, preview, before)
    assert alice.get(f"changes/{plan['change']}/")["count"] == preview["earlier"] + preview["later"] > 0


ACTIONS = {
    "reschedule": lambda learner, cards: learner.run("reschedule"),
    "plan": lambda learner, cards: learner.post("plans/", holiday(learner, 1, 20), status=201),
    "set_due": lambda learner, cards: learner.act("set_due", cards, days="40"),
    "reset": lambda learner, cards: learner.act("reset", cards),
}


@pytest.mark.parametrize("name", ACTIONS)
def test_an_answer_given_during_bulk_work_keeps_its_schedule_also_through_the_undo(alice, cards, name):
    before, answered = due_in(alice), {}

    def answer():
        for card in (cards[0], cards[-1]):  # One is in a chunk that is written, and one is not.
            answered[card] = stored(alice.answer(card, EASY)["card"]["id"])

    with before_chunk(1, answer):
        ACTIONS[name](alice, cards)

    assert {card: stored(card) for card in answered} == answered
    assert sum(due_in(alice)[card] != before[card] for card in cards) > 20
    alice.undo(alice.get("changes/")["results"][0])
    assert {card: stored(card) for card in answered} == answered
    assert all(due_in(alice)[card] == before[card] for card in cards[1:-1])


def test_a_bulk_action_sent_again_after_a_kill_spares_the_answers_given_in_between(alice, cards):
    key = str(uuid4())
    with before_chunk(1, kill), pytest.raises(Killed):
        alice.act("reset", cards, key=key)
    answered = {card: stored(alice.answer(card, EASY)["card"]["id"]) for card in (cards[0], cards[-1])}

    change = alice.act("reset", cards, key=key)

    assert {card: stored(card) for card in answered} == answered
    assert change["count"] == len(cards) - 1


@pytest.mark.parametrize("name", ["reschedule", "plan"])
def test_an_answer_that_waited_while_its_card_was_moved_sets_the_schedule(alice, cards, clock, name):
    given_at = timezone.now().isoformat()
    clock.shift(60)
    ACTIONS[name](alice, cards)

    card = alice.answer(cards[5], AGAIN, answered_at=given_at)["card"]

    assert (card["state"], card["lapses"], card["reps"]) == ("relearning", 1, 2)
    answered = stored(cards[5])
    alice.undo(alice.get("changes/")["results"][0])
    assert stored(cards[5]) == answered


def test_undoing_a_due_date_brings_back_the_schedule_of_an_earlier_answer_that_came_late(alice, clock):
    card, given_at = alice.new_card(), timezone.now().isoformat()
    clock.shift(60)
    change = alice.act("set_due", [card], days="40")

    reply = alice.answer(card, EASY, answered_at=given_at)
    assert due_in(alice)[card] == 40
    alice.undo(change)

    assert due_in(alice)[card] * 86_400 == reply["review"]["interval_after_s"]
    assert alice.card(card)["stability"] == reply["card"]["stability"]


def test_practice_does_not_keep_a_card_from_moving_back(alice, cards):
    before = due_in(alice)
    plan = alice.post("plans/", holiday(alice, 1, 20), status=201)
    alice.answer(cards[0], practice=alice.post("study/practice/", {}, status=201)["id"])
    assert alice.undo({"id": plan["change"]})["left"] == 0
    assert due_in(alice) == before


def test_the_result_of_a_rescheduling_says_when_it_was_undone(alice, cards, client):
    client.force_login(alice.user)
    result_page = client.post("/dashboard/model/reschedule/").url
    alice.finish_jobs()
    page = client.get(result_page)
    assert "cards moved" in page.text

    client.post(f"/changes/{page.context['change'].pk}/undo/")

    page = client.get(result_page)
    assert "This move was undone" in page.text
    assert ">Undo<" not in page.text


def test_a_refused_backlog_plan_names_the_minutes_that_would_do(alice, cards, clock, client):
    alice.set_options(desired_retention=0.99)
    Card.objects.update(stability=0.1, difficulty=10)
    clock.shift(timedelta(days=30))
    client.force_login(alice.user)

    [message] = alice.post("plans/", {"kind": "backlog", "minutes": 1}, status=400)["minutes"]

    assert message in client.get("/plans/", {"kind": "backlog", "minutes": 1}).text
    minutes = int(message.removesuffix(" minutes a day would be enough.").split()[-1])
    alice.post("plans/", {"kind": "backlog", "minutes": minutes - 1}, status=400)
    alice.post("plans/", {"kind": "backlog", "minutes": minutes}, status=201)

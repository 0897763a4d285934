"""Tests that the context records stay correct through answers, undos, imports and rebuilds."""

import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from pytest import approx

from analytics.evaluation.catalogue import MODELS
from core.basics.days import now_ms
from core.change_feed.changes import feed_of
from core.models import Card, Job
from scheduling.card_state import context_rebuilding
from scheduling.card_state.history_arrays import load_history
from scheduling.card_state.live_recall import live_recalls
from scheduling.context_model_stats.store import Kind, RecordStore
from scheduling.memory.bases import default_other_bases
from scheduling.memory.evidence import Evidence
from scheduling.memory.models.scheduling import SCHEDULING_MODELS
from scheduling.memory.scheduler import Scheduler
from scheduling.models import ContextRecord, LearnerContext
from tests.support.files import ANKI
from tests.support.learner import AGAIN, EASY, GOOD
from tests.support.studying import study_for_days, use_model

UNFITTED = Scheduler(others=default_other_bases(), name="context", evidence=Evidence())


@pytest.fixture
def cards(alice, clock):
    use_model(alice, "context")
    return study_for_days(alice, clock, notes=15, days=9)


def state(learner):
    """Return every number in the learner's context records, and the stability of each card."""
    rows = (
        ContextRecord.objects.owned_by(learner.user)
        .exclude(kind=Kind.UNDO)
        .values_list("kind", "key", "value")
    )
    found = {(kind, key): bytes(value) for kind, key, value in rows if any(bytes(value))}
    found["learner"] = bytes(LearnerContext.objects.get(learner=learner.user).record)
    numbers = {
        (record_id, n): x
        for record_id, value in found.items()
        for n, x in enumerate(np.frombuffer(value).tolist())
    }
    return numbers | dict(learner.cards.exclude(stability=None).values_list("pk", "stability"))


def assert_a_rebuild_changes_nothing(learner):
    assert not LearnerContext.objects.get(learner=learner.user).is_stale(feed_of(learner.user))
    before = state(learner)
    ContextRecord.objects.all().delete()
    learner.run("replay")
    assert state(learner) == approx(before, rel=1e-6, abs=1e-9)


@pytest.mark.parametrize("model", ["fsrs-7", "context"])
def test_what_the_app_logs_is_what_the_benchmark_computes(alice, clock, model):
    use_model(alice, model)
    study_for_days(alice, clock, notes=25, days=10, through_api=True)
    history, logged = load_history(alice.user), dict(alice.reviews.values_list("pk", "predicted"))
    expected = SCHEDULING_MODELS[model]((replace(UNFITTED, name=model),)).predict(history)[history.targets]

    assert len(expected) > 70
    assert [logged[pk] for pk in history.review_id[history.targets]] == approx(expected, abs=1e-9)
    assert ContextRecord.objects.filter(kind=Kind.NEAR).count() > 2
    assert not Job.objects.unfinished().exists()
    assert_a_rebuild_changes_nothing(alice)


def test_live_recall_is_what_the_benchmark_computes(alice, cards):
    card = alice.cards.with_content().filter(stability__isnull=False).first()
    [live] = live_recalls(alice.user, [card], now_ms())
    review = alice.answer(card.pk)["review"]
    history = load_history(alice.user)
    assert MODELS["context-live"]((UNFITTED,)).predict(history)[history.review_id == review["id"]] == approx(
        [live]
    )
    assert live != approx(review["predicted"])


def test_undo_restores_the_learners_state_without_a_job(alice, clock, cards):
    steps = []
    for card in [alice.new_card(), *cards[:4], cards[0]]:
        clock.shift(timedelta(minutes=1))
        steps.append((state(alice), alice.answer(card, AGAIN)["review"]["id"]))
    for before, review in reversed(steps):
        assert state(alice) != before
        alice.post(f"reviews/{review}/undo/")
        assert state(alice) == before
    assert not Job.objects.unfinished().exists()


@pytest.mark.parametrize("upset", ["late for the learner", "late for its card", "an earlier undo"])
def test_an_out_of_order_answer_or_undo_starts_a_rebuild(alice, clock, cards, upset):
    earlier = datetime.now(UTC) - timedelta(hours=1)
    first = alice.answer(cards[0])["review"]["id"]
    clock.shift(timedelta(minutes=1))
    alice.answer(cards[1])
    if upset == "an earlier undo":
        alice.post(f"reviews/{first}/undo/")
    else:
        alice.answer(cards[0 if "card" in upset else 2], AGAIN, answered_at=earlier.isoformat())
    clock.shift(timedelta(minutes=1))
    alice.answer(cards[3])  # The learner answers another card before the rebuild job runs.

    assert alice.finish_jobs() == ["rebuild_context"]
    assert_a_rebuild_changes_nothing(alice)


def test_an_import_adds_context_records(alice, cards):
    known = ContextRecord.objects.filter(kind=Kind.CARD).count()
    alice.import_file(ANKI / "current.apkg")
    assert ContextRecord.objects.filter(kind=Kind.CARD).count() > known + 40
    assert_a_rebuild_changes_nothing(alice)


def test_answers_given_during_a_rebuild_are_not_lost(alice, clock, cards, monkeypatch):
    write = context_rebuilding._write

    def write_while_she_studies(*arguments):
        for card in (cards[0], alice.new_card(), cards[0]):
            clock.shift(timedelta(minutes=1))
            alice.answer(card, AGAIN)
        return write(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(context_rebuilding, "_write", write_while_she_studies)
        alice.run("rebuild_context")
    assert_a_rebuild_changes_nothing(alice)


def test_a_slow_answer_gets_the_shown_interval_but_a_lower_stability(alice, cards):
    in_review = [alice.card(each) for each in alice.search("is:review -is:learn")]
    card = min(in_review, key=lambda each: abs(each["stability"] - 2))  # The limit is far above such a card.
    outcomes = []
    for duration_ms in (1000, 55_000):
        reply = alice.answer(card["id"], GOOD, duration_ms=duration_ms, offer=card["offer"])
        assert reply["review"]["interval_after_s"] == card["intervals"][2]
        outcomes.append(reply["card"]["stability"])
        alice.post(f"reviews/{reply['review']['id']}/undo/")
    assert outcomes[1] < 0.9 * outcomes[0]


@pytest.mark.parametrize("model", ["fsrs-6", "fsrs-7", "context"])
def test_stability_is_the_time_to_ninety_percent_and_the_database_agrees_on_recall(
    alice, clock, cards, model
):
    use_model(alice, model)
    listed = alice.get("cards/", q="-is:new", order="retrievability", page_size=100)["results"]
    recalls = [card["retrievability"] for card in listed]
    assert recalls == sorted(recalls)
    assert alice.search(f"prop:r>{recalls[5] - 1e-7:.9f} prop:r<{recalls[5] + 1e-7:.9f}") == [listed[5]["id"]]
    card = Card.objects.get(pk=listed[-1]["id"])
    clock.move_to(card.last_answer_ms / 1000 + card.stability * 86_400)
    assert alice.card(card.pk)["retrievability"] == approx(0.9, abs=1e-5)


def test_a_card_that_came_without_history_keeps_its_stability_under_fsrs7(alice):
    card = alice.new_card()
    start = {"start_stability": 40, "start_difficulty": 7, "start_ms": now_ms() - 10**9, "start_day": 20_546}
    alice.cards.update(phase=2, due_day=20_590, interval_days=40, **start)
    use_model(alice, "fsrs-7")
    assert alice.card(card)["stability"] == approx(40, rel=1e-3)
    assert alice.answer(card)["card"]["stability"] > 40


def test_weakest_and_slipping_cards_go_by_live_recall(alice, clock, cards):
    clock.shift(timedelta(days=3))
    seen = list(alice.cards.with_content().filter(stability__isnull=False))
    recalls = dict(zip((card.pk for card in seen), live_recalls(alice.user, seen, now_ms()), strict=True))
    expected = sorted(recalls, key=recalls.get)
    slipping = alice.post("study/practice/", {"order": "slipping"}, status=201)["cards"]

    assert alice.post("study/practice/", {"limit": 12}, status=201)["cards"] == expected[:12]
    assert slipping == [pk for pk in expected if recalls[pk] < 0.9]
    assert 0 < len(slipping) < len(expected)


def test_a_run_of_unexpected_lapses_suggests_a_break_and_a_normal_day_does_not(alice, clock):
    use_model(alice, "fsrs-6")
    cards = [alice.new_card() for _ in range(40)]
    for card in cards:
        alice.answer(card, EASY)
    clock.shift(timedelta(days=8))
    assert not any(
        alice.answer(card, GOOD if n % 10 else AGAIN)["break_may_help"] for n, card in enumerate(cards[:30])
    )
    assert [alice.answer(card, AGAIN)["break_may_help"] for card in cards[30:]][::9] == [False, True]
    clock.shift(timedelta(hours=3))
    assert not alice.answer(alice.new_card(), AGAIN)["break_may_help"]


def test_answering_takes_no_more_queries_with_more_history(alice, clock):
    use_model(alice, "context")
    counts = []
    for notes, days in ((2, 2), (12, 6)):
        card = study_for_days(alice, clock, notes=notes, days=days)[0]
        alice.answer(card)
        with CaptureQueriesContext(connection) as queries:
            alice.answer(card)
        counts.append(len(queries))
    assert RecordStore.of(alice.user).state.answers > 40
    assert counts[1] <= counts[0]


def test_the_web_process_does_not_import_numba():
    code = "import sys, django; django.setup(); import srsweb.urls; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)

"""Checks that the dashboard's cache of answers equals the database after every kind of write."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from analytics.dashboard import answers
from analytics.dashboard.answers import Answers, answers_of
from collection.account_deletion import close_account
from core.jobs.running import run_job
from core.models import Import, Job, Review, User
from tests.support.files import ANKI
from tests.support.learner import AGAIN, EASY

COLUMNS = (
    *("pk", "card__source_id", "at_ms", "study_day", "rating", "phase_before", "duration_ms"),
    *("predicted", "interval_before_s", "ahead", "desired_retention", "parameters"),
)


def checked_cache(learner):
    """Assert that the learner's cached answers equal the database, and return them as bytes."""
    found = np.array(answers_of(learner.user), float).T
    stored = Review.objects.owned_by(learner.user).answers().order_by("card__source_id", "at_ms")
    np.testing.assert_array_equal(found, np.array(list(stored.values_list(*COLUMNS)), float).reshape(-1, 12))
    return found.tobytes()


@pytest.fixture(autouse=True)
def a_file_for_any_history(monkeypatch, tmp_path):
    monkeypatch.setattr(answers, "MIN_ANSWERS_FOR_FILE", 0)
    monkeypatch.setattr(answers, "_MAX_CHANGES_SINCE_FILE", 0)
    monkeypatch.setattr("core.accounts.answers_file.gettempdir", lambda: tmp_path)


@pytest.fixture
def rows_read(monkeypatch):
    counts, read = [], answers._read
    monkeypatch.setattr(answers, "_read", lambda rows: counts.append(rows.count()) or read(rows))
    return counts


def test_the_cache_follows_answers_and_undos_without_rereading_other_rows(alice, bob, clock, rows_read):
    cards, theirs = [alice.new_card() for _ in range(3)], bob.new_card()
    checked_cache(alice)
    for card in [*reversed(cards), *cards]:
        clock.shift(timedelta(days=2))
        review = alice.answer(card)["review"]
        bob.answer(theirs)
        checked_cache(alice)
    alice.post(f"reviews/{review['id']}/undo/")
    checked_cache(alice)
    alice.undo(alice.act("set_due", cards, days="3"))
    checked_cache(alice)

    assert rows_read == [0, 1, 1, 1, 1, 1, 1, 0, 0]


def test_a_late_answer_that_rewrites_later_ones(alice, clock):
    card, earlier = alice.new_card(), datetime.now(UTC)
    clock.shift(timedelta(days=5))
    alice.answer(card, AGAIN)
    checked_cache(alice)
    alice.answer(card, EASY, answered_at=earlier.isoformat())
    checked_cache(alice)


def test_importing_completing_redating_and_undoing(alice, bob, export):
    alice.import_file(ANKI / "current.apkg")
    states = [checked_cache(bob)]
    bob.import_file(export(alice, "log"))
    states.append(checked_cache(bob))
    bob.import_file(ANKI / "current.apkg")
    states.append(checked_cache(bob))
    User.objects.filter(pk=bob.user.pk).update(timezone="Pacific/Auckland")
    bob.run("redate")
    states.append(checked_cache(bob))
    assert len(set(states)) == 4

    for entry in Import.objects.owned_by(bob.user).order_by("-pk"):
        bob.run("undo_import", import_id=entry.pk)
        checked_cache(bob)
    assert checked_cache(bob) == states[0]


def test_joining_two_sorted_sets_equals_sorting_their_union():
    rng = np.random.default_rng(1)

    def random_answers(count, first_id):
        ids = first_id + np.arange(count)
        return Answers(ids, rng.integers(0, 9, count), rng.integers(0, 30, count), *[ids] * 9).sorted()

    for sizes in ((0, 5), (5, 0), (1, 40), (200, 1), (200, 200)):
        own, other = random_answers(sizes[0], 0), random_answers(sizes[1], 1000)
        np.testing.assert_array_equal(own.joined(other), Answers(*np.hstack([own, other])).sorted())


def test_an_older_file_is_brought_up_to_date_and_a_damaged_one_is_replaced(
    alice, monkeypatch, tmp_path, rows_read
):
    monkeypatch.setattr(answers, "_MAX_CHANGES_SINCE_FILE", 1000)
    for _ in range(3):
        alice.answer(alice.new_card())
        checked_cache(alice)
    [file] = tmp_path.glob("tmp-answers-*")
    file.write_bytes(file.read_bytes()[:500])
    for _ in range(2):
        checked_cache(alice)
    assert rows_read == [1, 1, 2, 3, 0]


def test_deleting_an_account_deletes_its_file(alice, bob, tmp_path):
    for learner in (alice, bob):
        learner.answer(learner.new_card())
        checked_cache(learner)
    assert len(list(tmp_path.glob("*.npz"))) == 2

    close_account(alice.user)
    run_job(Job.objects.get(kind="delete_account").pk)

    assert [path.name for path in tmp_path.glob("*.npz")] == [f"tmp-answers-{bob.user.pk}.npz"]

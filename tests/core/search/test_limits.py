import random
from contextlib import ExitStack

import pytest
from django.db.models import Q
from django.db.models.expressions import RawSQL

from core.search import limits, query
from core.search.matching import Regex
from tests.security.fuzzing import watchdog

ENDLESS_SQL = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"


@pytest.fixture
def short_deadline(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECONDS", 0.3)


def refusal(learner, q):
    return learner.get("cards/", q=q, status=400)["q"][0]


@pytest.mark.parametrize("q", ["a", "re:a", "tag:a", "is:new"])
def test_browsing_bulk_actions_and_practice_all_have_the_deadline(alice, monkeypatch, q):
    alice.new_card(tags=["a"])
    monkeypatch.setattr(limits, "MAX_SECONDS", -1)
    assert "stopped" in refusal(alice, q)
    assert "stopped" in alice.act("suspend", q, status=400)["q"][0]
    assert "stopped" in alice.post("study/practice/", {"q": q}, status=400)["q"][0]


@pytest.mark.django_db(transaction=True)
def test_the_database_is_interrupted_at_the_deadline_and_answers_again(alice, monkeypatch):
    card = alice.new_card()
    monkeypatch.setitem(query._TERMS, "endless", lambda *_: Q(pk__in=RawSQL(ENDLESS_SQL, [])))
    with monkeypatch.context() as patch:
        patch.setattr(limits, "MAX_SECONDS", 0.3)
        assert "stopped" in refusal(alice, "endless:x")
    assert alice.search("question") == [card]


def test_long_plain_terms_are_answered_over_a_long_note(alice):
    card = alice.new_card(Front="a" * 2_000_000 + "b")
    with watchdog():
        assert alice.search("a" * 999 + "b") == [card]
        assert alice.search(" or ".join(f"{'a' * 990}x{number}" for number in range(20))) == []
        assert alice.search("a" * 60 + "_b") == [card]  # A child process matches this.


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("q", ["re:a[ab]{999}c", "a" + "_" * 990 + "c"])
def test_one_slow_match_is_stopped_at_the_deadline(alice, short_deadline, q):
    alice.new_card(Front="".join(random.Random(1).choices("ab", k=2_000_000)))
    with watchdog():
        assert "stopped" in refusal(alice, q)


def test_a_learner_runs_only_a_few_searches_at_once_and_others_are_served(alice, bob, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    own, other = alice.new_card(), bob.new_card()
    with ExitStack() as running:
        for _ in range(limits.MAX_AT_ONCE - 1):
            running.enter_context(limits.search_slot(alice.user.pk))
        assert alice.search("question") == [own]
        running.enter_context(limits.search_slot(alice.user.pk))
        assert "still running" in refusal(alice, "question")
        assert bob.search("question") == [other]
    assert alice.search("question") == [own]


def test_a_long_term_is_found_anywhere_in_a_long_text():
    term = "needle" * 5
    for position in (0, 99_990, 100_000, 200_000 - len(term), 200_000):
        assert Regex(term, term)("x" * position + term)
    assert not Regex(term, term)("x" * 99_990 + term[:-1] + "x" * 200_000)

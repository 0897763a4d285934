"""The cached due days must equal the database after every kind of write."""

from collections import Counter

import pytest

from core.basics.days import now_ms
from core.models import Deck, Import
from core.vocabulary import Phase
from scheduling.intervals import due_counts
from scheduling.intervals.load_balancing import BALANCED_DAYS
from tests.support.files import ANKI
from tests.support.learner import AGAIN, EASY


@pytest.fixture
def full_reads(monkeypatch):
    reads, load = [], due_counts._load
    monkeypatch.setattr(due_counts, "_load", lambda user: reads.append(user.username) or load(user))
    return reads


def checked_counts(learner):
    """Compare each deck's cached counts with the database, and return them."""
    today, found = learner.user.calendar.day_of(now_ms()), {}
    soon = learner.cards.filter(
        phase=Phase.REVIEW, suspended=False, due_day__range=(today + 1, today + BALANCED_DAYS)
    )
    for deck in Deck.objects.owned_by(learner.user):
        counts = +Counter(due_counts.due_cards_of(learner.user).counts([deck.pk], today))
        assert counts == Counter(soon.filter(deck=deck).values_list("due_day", flat=True))
        found |= {(deck.pk, day): count for day, count in counts.items()}
    return found


def test_the_counts_follow_every_write_without_reading_all_cards_again(alice, bob, full_reads):
    cards, other_deck = [alice.new_card() for _ in range(6)], alice.deck("Other")
    bob.answer(bob.new_card(), EASY)
    steps = [
        lambda: alice.answer(cards[0], EASY),
        lambda: alice.act("set_due", cards[1:], days=str(BALANCED_DAYS)),
        lambda: alice.act("set_due", [cards[1]], days=str(BALANCED_DAYS + 1)),
        lambda: alice.answer(cards[0], AGAIN),
        lambda: alice.act("suspend", [cards[2]]),
        lambda: alice.act("move", [cards[3]], deck=other_deck),
        lambda: alice.act("delete", [cards[4]]),
        lambda: alice.undo(alice.get("changes/")["results"][0]),
        lambda: alice.import_file(ANKI / "current.apkg"),
        lambda: alice.run("undo_import", import_id=Import.objects.get().pk),
    ]
    before = checked_counts(alice)
    for number, step in enumerate(steps):
        step()
        after = checked_counts(alice)
        assert after != before, f"step {number} changed nothing"
        before = after
    assert full_reads.count("alice") == 1


def test_after_very_many_changes_all_cards_are_read_again(alice, monkeypatch, full_reads):
    cards = [alice.new_card() for _ in range(3)]
    checked_counts(alice)
    monkeypatch.setattr(due_counts, "_MAX_CHANGES", 1)
    alice.act("set_due", cards, days="5")
    assert list(checked_counts(alice).values()) == [3]
    assert full_reads == ["alice", "alice"]

import numpy as np
import pytest

from core.models import Review
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.replaying import histories, replayed
from tests.support.files import ANKI
from tests.support.histories import FORGETFUL, give_history, history_of, simulated_rows
from tests.support.learner import AGAIN, EASY


def test_better_weights_are_adopted_and_replayed_but_no_due_date_or_version_moves(alice):
    give_history(alice, simulated_rows(FORGETFUL, cards=300, days=200, seed=1))
    before = alice.answer(alice.new_card(), EASY)["card"]

    result = alice.run("optimize")

    after = alice.card(before["id"])
    assert (result["adopted"], len(result["parameters"])) == (True, 21)
    assert result["scores"]["log_loss"] < result["scores"]["default_log_loss"]
    assert after["stability"] == result["parameters"][3] != before["stability"]
    assert (after["due"], after["version"]) == (before["due"], before["version"])
    review = Review.objects.get(pk=alice.answer(before["id"])["review"]["id"])
    assert review.parameters == alice.user.active_parameters


def test_weights_that_lose_on_unseen_reviews_are_not_adopted(alice):
    # A bad first month, and from then on just what the defaults expect: nine in ten after two days.
    outcomes = [1] * 30 + ([3] * 9 + [1]) * 15
    give_history(alice, [row for n, last in enumerate(outcomes) for row in ((n, n, 3), (n, n + 2, last))])

    result = alice.run("optimize")

    assert (result["adopted"], result["parameters"]) == (False, list(Fsrs6().w))
    assert "did worse" in result["reason"]


@pytest.mark.parametrize(
    ("cards", "missing"), [(0, "120 reviews"), (119, "You have 119"), (200, "5 forgotten")]
)
def test_thin_or_one_sided_history_keeps_the_defaults_and_says_what_is_missing(alice, cards, missing):
    give_history(alice, [(card, day, 3) for card in range(cards) for day in (0, 3)])
    result = alice.run("optimize")
    assert not result["adopted"]
    assert missing in result["reason"]


def test_ten_more_lapses_barely_move_the_predictions(alice):
    rows = simulated_rows(FORGETFUL, cards=650, days=300, seed=4)
    give_history(alice, rows)
    before = Fsrs6(alice.run("optimize")["parameters"])
    for _ in range(10):
        card = alice.new_card()
        alice.answer(card, answered_at="2026-04-12T10:00Z")
        alice.answer(card, AGAIN)

    after = Fsrs6(alice.run("optimize")["parameters"])

    assert len(rows) > 5000
    history = history_of(rows)
    assert np.nanmean(np.abs(after.predict(history) - before.predict(history))) < 0.01


def test_imported_history_can_be_dated_again(alice):
    alice.import_file(ANKI / "current.apkg")
    alice.user.timezone = "Asia/Dhaka"
    alice.user.rollover_hour = 23
    alice.user.save()

    assert alice.run("redate")["moved"] > 0

    assert all(review.study_day == alice.user.calendar.day_of(review.at_ms) for review in alice.reviews)
    card = alice.cards.filter(deck__name="General").latest("reps")
    assert card.stability == replayed(Fsrs6(), card, histories([card.pk])[card.pk]).memory.stability

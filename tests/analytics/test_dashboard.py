from datetime import timedelta

import numpy as np
from pytest import approx
from sklearn.metrics import log_loss

from analytics.evaluation.calibration import reliability_bins, wilson_interval
from core.accounts import links
from tests.support.files import ANKI, EXPECTED
from tests.support.learner import AGAIN, EASY, GOOD


def test_only_predictions_logged_a_day_or_more_after_the_last_answer_count(alice, clock):
    cards = [alice.new_card() for _ in range(3)]
    for card in cards:
        alice.answer(card, EASY)
        alice.answer(card, GOOD)
    clock.shift(timedelta(days=9))
    reviews = [
        alice.answer(card, rating)["review"] for card, rating in zip(cards, (GOOD, AGAIN, GOOD), strict=True)
    ]
    alice.post(f"reviews/{reviews[2]['id']}/undo/")

    stats = alice.get("stats/calibration/")

    assert (stats["n"], stats["logged"], stats["bins"][0]["actual"]) == (2, 2, 0.5)
    assert stats["log_loss"] == approx(log_loss([1, 0], [review["predicted"] for review in reviews[:2]]))


def test_imported_history_counts_only_through_a_backtest(alice):
    alice.import_file(ANKI / "current.apkg")
    assert alice.get("stats/calibration/")["n"] == 0

    scores = alice.run("optimize")["scores"]

    stats = alice.get("stats/calibration/")
    assert stats["n"] == stats["backtested"] == scores["n"] == sum(each["n"] for each in stats["bins"])
    assert stats["log_loss"] == approx(min(scores["log_loss"], scores["default_log_loss"]))


def test_the_first_answer_to_a_card_that_came_without_history_counts(alice):
    alice.import_file(ANKI / "v1-scheduler.apkg")
    alice.answer(alice.cards.get(reviews=None).pk)
    assert alice.get("stats/calibration/")["logged"] == 1


def test_retention_is_ankis_true_retention(alice):
    alice.import_file(ANKI / "current.apkg")
    counts, series = EXPECTED["true_retention"]["all_time"], alice.get("stats/retention/")

    assert (series["unit"], series["n"]) == ("week", sum(counts.values()))
    assert series["actual"] == approx((counts["young_passed"] + counts["mature_passed"]) / series["n"])


def test_with_few_reviews_the_page_says_how_many_are_missing_and_loads_no_plotly(alice, client):
    client.get(links.login_url(alice.user))
    page = client.get("/dashboard/").text
    assert "needs 50 more reviews" in page
    assert "plotly" not in page


def test_equal_predictions_share_a_bin():
    predicted = np.repeat([0.8, 0.9], [50, 450])
    assert [each.n for each in reliability_bins(predicted > 0.85, predicted)] == [50, 450]


def test_the_interval_is_wilsons():
    assert wilson_interval(81, 263) == approx((0.2553, 0.3662), abs=1e-4)

import csv
from datetime import timedelta
from urllib.parse import urlencode

import numpy as np
import pytest
from django.db.models import F
from pytest import approx
from sklearn.metrics import log_loss, roc_auc_score

from analytics.dashboard.tabs import CHARTS, TABS
from analytics.evaluation.calibration import reliability_bins, wilson_interval
from analytics.evaluation.calibration_gap import gap_of
from analytics.learner_summaries import summaries_of
from core.accounts import links
from core.basics.days import now_ms
from core.models import Review, User
from core.writes.writer import writing
from tests.support.figures import figures_of
from tests.support.files import ANKI, EXPECTED
from tests.support.histories import FORGETFUL, give_history, history_of, simulated_history, simulated_rows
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
    give_history(alice, simulated_history())
    assert alice.get("stats/calibration/")["n"] == 0

    scores = alice.run("optimize")["scores"]

    stats = alice.get("stats/calibration/")
    assert stats["n"] == stats["backtested"] == scores["n"] == sum(each["n"] for each in stats["bins"])
    assert stats["log_loss"] == approx(scores["log_loss"])
    assert stats["seen"] == 0


def test_the_first_answer_to_a_card_that_came_without_history_counts(alice):
    alice.import_file(ANKI / "v1-scheduler.apkg")
    alice.answer(alice.cards.get(reviews=None).pk)
    assert alice.get("stats/calibration/")["logged"] == 1


def test_retention_is_ankis_true_retention(alice):
    alice.import_file(ANKI / "current.apkg")
    counts, series = EXPECTED["true_retention"]["all_time"], alice.get("stats/retention/")

    assert series["true_retention"] == EXPECTED["true_retention"]
    assert series["n"] == sum(each["n"] for each in series["periods"]) == sum(counts.values())
    assert series["actual"] == approx((counts["young_passed"] + counts["mature_passed"]) / series["n"])


def test_with_few_reviews_the_page_says_how_many_are_missing_and_loads_no_plotly(alice, client):
    client.post(links.login_url(alice.user))
    page = client.get("/dashboard/").text
    assert "needs 50 more reviews" in page
    assert "plotly" not in page


def test_equal_predictions_share_a_bin():
    predicted = np.repeat([0.8, 0.9], [50, 450])
    assert [each.n for each in reliability_bins(predicted > 0.85, predicted)] == [50, 450]


def test_the_interval_is_wilsons():
    assert wilson_interval(81, 263) == approx((0.2553, 0.3662), abs=1e-4)


def pages(client, learner, **filters):
    client.post(links.login_url(learner.user))
    details = {tab: client.get(f"/dashboard/{tab}/", filters) for tab in TABS}
    return details | {"overview": client.get("/dashboard/", filters)}


def csv_of(learner, path):
    return list(
        csv.DictReader(learner.client.get(f"/api/v1/stats/{path}").content.decode("utf-8-sig").splitlines())
    )


@pytest.mark.slow
def test_verdicts_are_right_nine_times_in_ten_on_simulated_learners():
    verdicts = []
    for seed in range(20):
        history = history_of(simulated_rows(FORGETFUL, cards=850, days=300, seed=seed))
        rows = history.targets[:5000]
        truth = FORGETFUL.predict(history)[rows]
        assert len(rows) == 5000
        verdicts.append(
            [
                gap_of(history.recalled[rows], (truth + off).clip(0, 1), history.day[rows]).verdict
                for off in (0, 0.05, -0.05)
            ]
        )
    assert (np.mean(np.array(verdicts) == ["well_calibrated", "too_high", "too_low"], axis=0) >= 0.9).all()


def test_variation_between_days_is_not_reported_as_miscalibration():
    days, predicted = np.repeat(np.arange(4), 500), np.full(2000, 0.85)
    recalled = np.tile(np.arange(500), 4) < np.repeat([475, 470, 300, 350], 500)
    assert gap_of(recalled, predicted, days).verdict == "not_enough_data"
    assert gap_of(recalled, predicted, np.arange(2000)).verdict == "too_high"
    assert gap_of(recalled, predicted, days * 0).verdict == "not_enough_data"


def test_the_metrics_are_scikit_learns_on_the_exported_predictions(alice):
    alice.import_file(ANKI / "current.apkg")
    alice.run("optimize")
    alice.answer(alice.cards.filter(phase=2, stability__gt=0).earliest("last_answer_ms").pk)
    rows, stats = csv_of(alice, "predictions/"), alice.get("stats/calibration/")
    y, p = [int(row["y"]) for row in rows], [float(row["p"]) for row in rows]
    assert (stats["n"], stats["log_loss"], stats["auc"]) == approx(
        (len(rows), log_loss(y, p), roc_auc_score(y, p))
    )
    assert [row["source"] for row in rows[-2:]] == ["backtest", "logged"]


def test_the_worst_fitting_group_is_named_only_if_there_is_one(alice):
    give_history(alice, history := history_of(simulated_rows(FORGETFUL, cards=900, days=200, seed=1)))
    truth, ids = FORGETFUL.predict(history), Review.objects.order_by("pk").values_list("pk", flat=True)

    def finding(predicted):
        with writing(alice.user) as writer:
            writer.save_values(
                Review,
                ["predicted"],
                [(float(predicted[row]), pk) for row, pk in enumerate(ids) if history.elapsed_days[row]],
            )
        return alice.get("stats/charts/worst-group/")["title"]

    assert finding(truth) == "No kind of review is clearly off"
    late = (history.elapsed_days >= 8) & (history.elapsed_days <= 21)
    assert finding(truth - 0.15 * late) == "Predictions are furthest off after 8–21 days"


def test_retention_is_compared_with_the_target_that_scheduled_the_review(alice, admin, clock):
    card = alice.answer(alice.new_card(), EASY)["card"]["id"]
    admin.patch("admin/retention/", {"default": 0.8})
    for _ in range(2):
        clock.shift(timedelta(days=400))
        alice.answer(card)
    assert [each["desired"] for each in alice.get("stats/retention/")["periods"]] == approx([0.9, 0.8])


def test_filters_narrow_the_numbers_and_stay_in_the_links(alice, clock, client):
    cards = [
        alice.note(deck, tags=tags, Front=deck)["cards"][0]
        for deck, tags in (("A", ["x::y"]), ("A::B", []), ("C", ["x"]))
    ]
    for days, chosen in ((0, cards), (20, cards), (20, cards[:1])):
        clock.shift(timedelta(days=days))
        for card in chosen:
            alice.answer(card, EASY)
    filters = [
        {},
        {"deck": alice.deck("A")},
        {"tag": "X"},
        {"days": 7},
        {"deck": alice.deck("C"), "days": 7},
        {"tag": "("},
    ]
    assert [alice.get("stats/calibration/", **each)["n"] for each in filters] == [4, 3, 3, 1, 0, 0]
    assert (
        'href="/dashboard/work/?days=7&amp;tag=x"' in pages(client, alice, tag="x", days=7)["overview"].text
    )


def test_work_counts_days_streaks_and_due_cards(alice, clock):
    for days in (0, 1, 1, 3, 1):
        clock.shift(timedelta(days=days))
        alice.answer(card := alice.new_card(), EASY, duration_ms=30_000)
    alice.act("set_due", "", days="9")
    alice.act("set_due", [card], days="1")
    found = {name: alice.get(f"stats/charts/{name}/") for name in ("calendar", "today", "forecast", "time")}
    assert found["calendar"]["title"] == "You have studied 2 days in a row, and your best is 3"
    assert found["today"]["rows"] == [{"cards": "New", "answers": 1, "passed": 1, "minutes": 0.5}]
    assert [row["due"] for row in found["forecast"]["rows"][:10]] == [0, 1, 0, 0, 0, 0, 0, 0, 0, 4]
    assert sum(row["minutes"] for row in found["time"]["rows"]) == 2.5


def test_buried_cards_are_forecast_for_the_day_on_which_they_return(alice, admin, clock):
    cards = [alice.answer(alice.new_card(), EASY)["card"]["id"] for _ in range(4)]
    alice.act("set_due", cards[3:], days="0")
    clock.shift(timedelta(days=1))
    alice.act("set_due", cards[:3], days="0")
    in_steps = alice.answer(alice.new_card(), AGAIN)["card"]["id"]

    def forecast():
        return [row["due"] for row in alice.get("stats/charts/forecast/")["rows"][:3]]

    def overdue():
        return summaries_of(User.objects.filter(pk=alice.user.pk), now_ms())[0].backlog

    alice.act("bury", cards[:2])
    assert (forecast(), overdue()) == ([2, 2, 0], 1)
    alice.act("bury", [cards[3], in_steps])
    assert (forecast(), overdue()) == ([1, 4, 0], 0)


def test_the_cards_page_counts_the_studied_cards_that_are_not_suspended(alice, client):
    alice.import_file(ANKI / "current.apkg")
    alice.act("suspend", alice.search("is:review")[:5])
    cards = alice.get("cards/", q="prop:s>0 -is:suspended", page_size=1000)["results"]
    known, found = round(sum(card["retrievability"] for card in cards)), pages(client, alice)
    assert f"about {known} of your {len(cards)} studied cards" in found["cards"].text


def test_knowledge_is_the_sum_of_the_cards_recall(alice):
    alice.import_file(ANKI / "current.apkg")
    # New cards are moved out of the deck, because one of them was reset and has reviews but no recall.
    alice.act("move", "is:new", deck=alice.deck("Elsewhere"))
    cards = alice.get("cards/", q="deck:General prop:s>0", page_size=1000)["results"]
    last = alice.get("stats/charts/knowledge/", deck=alice.deck("General"))["rows"][-1]
    assert last["cards_met"] == len(cards)
    assert last["known"] == approx(sum(card["retrievability"] for card in cards), rel=0.005)


@pytest.mark.parametrize("filters", [{}, {"days": 1}, {"days": 30}, {"tag": "nothing"}])
def test_every_chart_is_valid_plotly_and_has_the_same_numbers_as_csv(alice, client, filters):
    alice.import_file(ANKI / "current.apkg")
    alice.run("optimize")
    figures = [each for page in pages(client, alice, **filters).values() for each in figures_of(page)]
    assert filters or len(figures) > 15
    for name in CHARTS:
        rows = alice.get(f"stats/charts/{name}/", **filters)["rows"]
        as_text = [{key: "" if value is None else str(value) for key, value in row.items()} for row in rows]
        assert csv_of(alice, f"charts/{name}/csv/?{urlencode(filters)}") == as_text


def test_a_new_learners_charts_are_all_empty(alice):
    assert not any(alice.get(f"stats/charts/{name}/")["rows"] for name in CHARTS.keys() - {"true-retention"})
    alice.get("stats/charts/nothing/", status=404)
    alice.get("stats/charts/today/", days=0, status=400)


def test_a_decks_name_stays_text_in_a_figure_and_in_a_spreadsheet(alice, client):
    alice.import_file(ANKI / "current.apkg")
    alice.run("optimize")
    alice.patch(f"decks/{alice.deck('General')}/", {"name": "=1<b>x</b>"})
    labels = [
        text
        for each in figures_of(pages(client, alice)["calibration"])
        for text in each.layout.yaxis.ticktext or ()
    ]
    assert "=1&lt;b&gt;x&lt;/b&gt;" in labels
    assert "'=1<b>x</b>" in [row["group"] for row in csv_of(alice, "charts/by-deck/csv/")]


@pytest.mark.slow
def test_a_page_does_not_grow_with_history(alice, bob, client):
    sizes = []
    for learner, cards in ((alice, 500), (bob, 3000)):
        give_history(learner, simulated_history(cards=cards, days=250))
        Review.objects.exclude(phase_before=0).update(predicted=0.85 + F("duration_ms") / 100_000.0)
        sizes.append(np.array([len(page.content) for page in pages(client, learner).values()]))
    assert (sizes[1] < 1.4 * sizes[0]).all()

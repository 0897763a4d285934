"""The overview's four answers, and the stored daily sums that they and Today read."""

import re
from datetime import timedelta
from html import unescape
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from pytest import approx

from analytics.dashboard import answers
from analytics.dashboard.data import DashboardData, Filters
from analytics.dashboard.day_sums import sum_days
from analytics.dashboard.habits import streak_of
from analytics.dashboard.overview import QUESTIONS
from analytics.dashboard.stored_sums import LearnerSums
from analytics.models import StoredSums
from analytics.tasks import store_all_sums
from core.basics.days import now_ms, to_datetime
from scheduling.models import Fit, Practice
from tests.support.figures import figures_of
from tests.support.files import ANKI
from tests.support.histories import give_history, simulated_history
from tests.support.learner import AGAIN, EASY, GOOD
from tests.support.simulated_learner import SimulatedLearner


@pytest.fixture
def page(client, alice):
    client.force_login(alice.user)
    return client


@pytest.fixture
def fitted(alice):
    alice.import_file(ANKI / "current.apkg")
    alice.run("optimize")
    return alice


def review_once(alice, clock, forgotten_by_deck, cards_per_deck=30):
    """Learn cards in each deck, review them ten days later, and return the forgotten ones by deck."""
    learner = SimulatedLearner(alice, clock)
    cards = {deck: learner.add_cards(cards_per_deck, deck) for deck in forgotten_by_deck}
    for card in sum(cards.values(), []):  # noqa: RUF017
        alice.answer(card, EASY)
    clock.shift(timedelta(days=10))
    for deck, count in forgotten_by_deck.items():
        for index, card in enumerate(cards[deck]):
            alice.answer(card, AGAIN if index < count else GOOD)
    return {deck: cards[deck][:count] for deck, count in forgotten_by_deck.items()}


def title(learner, name):
    return learner.get(f"stats/charts/{name}/")["title"]


def cards_behind(learner, url):
    return learner.search(parse_qs(urlsplit(url).query)["q"][0])


def assert_sums_match_the_history(learner):
    learner.user.refresh_from_db()
    read = LearnerSums(learner.user, now_ms()).days
    for name, column in sum_days(DashboardData(learner.user, now_ms(), Filters()))._asdict().items():
        assert getattr(read, name) == approx(column), name


def test_stored_sums_follow_answers_undos_late_answers_and_other_weights(fitted, clock):
    cards = fitted.search("is:review -is:suspended")
    assert StoredSums.current().get().days["scored"] != []
    assert_sums_match_the_history(fitted)

    reviews = [
        fitted.answer(card, rating)["review"] for card, rating in zip(cards, (GOOD, AGAIN), strict=False)
    ]
    assert_sums_match_the_history(fitted)
    clock.shift(timedelta(days=3))
    fitted.answer(cards[0])
    store_all_sums()
    fitted.post(f"reviews/{reviews[1]['id']}/undo/")
    assert_sums_match_the_history(fitted)
    fitted.answer(cards[0], AGAIN, answered_at=(to_datetime(now_ms()) - timedelta(days=1)).isoformat())
    assert_sums_match_the_history(fitted)
    store_all_sums()
    fitted.post("model/reset/", {}, status=204)
    store_all_sums()  # This runs before the job that predicts the history with the new weights.
    assert_sums_match_the_history(fitted)
    fitted.finish_jobs()
    assert_sums_match_the_history(fitted)


@pytest.mark.parametrize("path", ["/", "/dashboard/"])
def test_a_page_reads_only_the_answers_of_cards_studied_since_the_sums(
    fitted, page, monkeypatch, clock, path
):
    clock.shift(timedelta(days=2))
    fitted.answer(card := fitted.search("is:review -is:suspended")[0])
    read, counts = answers._read, []
    monkeypatch.setattr(answers, "_read", lambda rows: counts.append(rows.count()) or read(rows))

    assert page.get(path).status_code == 200

    assert counts == [fitted.reviews.answers().filter(card=card).count()]


def test_deleted_sums_change_no_answer_and_are_rebuilt(fitted):
    before = [fitted.get(f"stats/charts/{name}/") for name in QUESTIONS]
    StoredSums.objects.all().delete()
    assert [fitted.get(f"stats/charts/{name}/") for name in QUESTIONS] == before
    store_all_sums()
    assert StoredSums.current().count() == 1


def test_the_overview_agrees_with_the_deeper_pages(fitted):
    calibration, retention = fitted.get("stats/calibration/"), fitted.get("stats/retention/")
    rows = fitted.get("stats/charts/trust/")["rows"]
    weights = [row["reviews"] for row in rows]
    assert sum(weights) == calibration["n"]
    for key in ("predicted", "actual"):
        assert np.average([row[key] for row in rows], weights=weights) == approx(calibration[key])
    assert (
        sum(row["reviews"] for row in fitted.get("stats/charts/on-target/", days=9999)["rows"])
        == retention["n"]
    )


@pytest.mark.parametrize(
    ("forgotten", "sentence"),
    [
        (6, "Yes: so far you remembered 90%, and your target is 90%."),
        (9, "It is too early to say: so far you remembered 85%, and your target is 90%."),
        (18, "No: so far you remembered 70%, and your target is 90%."),
    ],
)
def test_the_first_answer_compares_with_the_target(alice, clock, page, forgotten, sentence):
    cards = review_once(alice, clock, {"A": forgotten}, cards_per_deck=60)["A"]
    assert title(alice, "on-target") == sentence
    (link,) = figures_of(page.get("/dashboard/"))[0].data[-1].ids
    assert cards_behind(alice, link) == cards


def test_the_weakest_topic_is_named_leads_to_its_cards_and_can_be_practised(alice, clock, page):
    review_once(alice, clock, {"A": 2, "B::C": 9, "D": 0})
    response = page.get("/dashboard/")
    assert "You are weakest at the deck “B › C”, where you got 30% of your reviews wrong." in response.text
    assert [len(cards_behind(alice, link)) for link in figures_of(response)[-1].data[0].ids] == [30, 30]

    form = re.search(r'<form method="post" action="/practice/".*?</form>', response.text, re.S)[0]
    page.post(
        "/practice/",
        {name: unescape(value) for name, value in re.findall(r'name="(\w+)" value="(.*?)"', form)},
    )

    practice = Practice.objects.get()
    assert len(practice.card_ids) == 20
    assert set(practice.card_ids) <= set(alice.search("deck:B"))


def test_with_one_deck_the_weakest_cards_are_named(alice, clock):
    review_once(alice, clock, {"A": 2}, cards_per_deck=5)
    found = alice.get("stats/charts/weakest/")
    assert found["title"].endswith("you forgot it 1 time.")
    assert len(found["rows"]) == 2


def test_each_bar_leads_to_as_many_cards_as_it_shows(fitted, page, clock):
    clock.shift(timedelta(days=3))
    coming = next(
        each for each in figures_of(page.get("/dashboard/")) if each.layout.yaxis.title.text == "Cards"
    )
    bars = [(coming.data[0].y, coming.data[0].ids)]
    bars += [(each.data[0].x, each.data[0].ids) for each in figures_of(page.get("/dashboard/cards/"))]
    assert len(bars) == 4
    for counts, links in bars:
        assert [len(cards_behind(fitted, link)) for link in links] == list(counts)


def test_the_benefit_of_tuning_is_claimed_only_as_measured_and_while_it_is_in_use(alice, page):
    give_history(alice, simulated_history())
    assert alice.run("optimize")["adopted"]

    def text_with(**scores):
        Fit.objects.update(scores={"remembered": 0.85, "default_predicted": 0.9} | scores)
        return page.get("/dashboard/").text

    claim = "errors were 58% smaller than with the standard settings. You forget faster than they assume."
    assert claim in text_with(rmse_bins=0.021, default_rmse_bins=0.05)
    assert "Tuning to you helps" not in text_with(rmse_bins=0.05, default_rmse_bins=0.05)
    assert "Tuning to you helps" not in text_with()
    alice.post("model/reset/", {}, status=204)
    alice.finish_jobs()
    assert "Tuning to you helps" not in text_with(rmse_bins=0.021, default_rmse_bins=0.05)


@pytest.mark.parametrize(
    ("days", "away", "expected"),
    [
        ([], [], (0, 0)),
        ([1, 2, 3, 8, 9], [], (2, 3)),
        ([1, 2, 3, 8], [], (0, 3)),
        ([1, 2, 3, 8, 10], [4, 5, 6, 7, 9], (5, 5)),
        ([5, 6], [7, 8, 9, 10], (2, 2)),
    ],
)
def test_a_streak_survives_today_and_holidays(days, away, expected):
    assert streak_of(days, 10, away) == expected

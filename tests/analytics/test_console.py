from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from pytest import approx

from analytics.learner_summaries import summaries_of
from core.accounts import links
from core.basics.days import now_ms
from core.models import Group, Job, User
from scheduling.forecasts.setting_effects import effects_on
from scheduling.retention.policy import Setting
from tests.support.figures import figures_of
from tests.support.learner import AGAIN, EASY, Learner
from tests.support.simulated_learner import SimulatedLearner


@pytest.fixture
def console(admin, client):
    client.post(links.login_url(admin.user))
    return client


def summaries_by_name():
    return {str(each.subject): each for each in summaries_of(User.objects.all(), now_ms())}


def test_a_summary_agrees_with_the_learners_own_dashboard(alice, clock):
    learner = SimulatedLearner(alice, clock)
    learner.add_cards(30)
    learner.study(8)
    learner.wait(2)
    found, calibration = summaries_by_name()["alice"], alice.get("stats/calibration/")

    assert (found.total.judged, found.total.reviews) == (calibration["n"], learner.reviews.total())
    assert found.minutes == approx(learner.seconds.total() / 60 / 30)
    assert found.backlog == len(alice.search("prop:due<0")) > 0
    assert (found.days_absent, found.target_range) == (3, [0.9])


def test_those_who_need_attention_come_first(alice, bob, admin, clock):
    carol, time = Learner("carol"), SimulatedLearner(alice, clock)
    for learner in (alice, bob, carol):
        for card in SimulatedLearner(learner, clock).add_cards(12):
            learner.answer(card, EASY)
    for _ in range(3):
        time.wait(7)
        for learner, rating in ((alice, EASY), (carol, AGAIN)):
            for card in learner.search(""):
                learner.answer(card, rating)

    assert [(name, each.concerns) for name, each in summaries_by_name().items()] == [
        ("carol", ["remembers less than the target", "forgets more than predicted"]),
        ("bob", ["has not studied for 21 days"]),
        ("admin", []),
        ("alice", []),
    ]
    bob.post("plans/", {"kind": "holiday", "first_day": time.date(0), "last_day": time.date(5)}, status=201)
    assert summaries_by_name()["bob"].concerns == []


def test_more_learners_cost_the_overview_no_more_queries(console, alice):
    group = Group.objects.create(name="Class")

    def count():
        with CaptureQueriesContext(connection) as queries:
            assert console.get("/manage/").status_code == 200
        return len(queries)

    few = count()
    for number in range(5):
        learner = Learner(f"pupil{number}")
        learner.answer(learner.new_card())
        group.memberships.create(user=learner.user)
    assert count() == few


def test_the_slider_overrides_a_learners_own_choice_only_when_locked(console, alice, bob, admin, clock):
    for learner, cards in ((alice, 20), (bob, 60)):
        SimulatedLearner(learner, clock).add_cards(cards)
    bob.set_options(desired_retention=0.8)
    assert "3 learners to go" in console.get("/manage/retention/effect/").text
    assert sorted(Job.objects.values_list("owner__username", flat=True)) == ["admin", "alice", "bob"]
    for learner in (alice, bob, admin):
        learner.finish_jobs()

    effects = {each.setting[:2]: each for each in effects_on(None, Setting()).positions}
    assert [
        [hit.name for hit in effects[key].most_affected]
        for key in ((0.9, False), (0.97, False), (0.97, True))
    ] == [
        [],
        ["alice"],
        ["bob", "alice"],
    ]
    hit, costs = effects[0.97, True].most_affected[0], bob.get("forecast/")["costs"]
    assert (hit.before.minutes, hit.after.minutes) == approx((costs[10]["minutes"], costs[27]["minutes"]))
    assert len(figures_of(console.get("/manage/retention/effect/"))) == 1


def test_a_learner_sees_their_curve_and_chooses_on_it(alice, clock, client):
    SimulatedLearner(alice, clock).add_cards(5)
    client.post(links.login_url(alice.user))
    client.get("/settings/retention/")
    alice.finish_jobs()
    page = client.post("/settings/retention/choose/", {"value": "86"}, follow=True)
    assert "<strong>86%</strong>, set by its preset" in page.text
    assert len(figures_of(page)) == 2
    assert "from 70% to 99%" in client.post("/settings/retention/choose/", {"value": "9"}, follow=True).text
    assert (
        "the default for the site"
        in client.post("/settings/retention/choose/", {"follow": ""}, follow=True).text
    )
    assert len(figures_of(client.get("/plans/?kind=holiday&first_day=2026-05-01&last_day=2026-05-02"))) == 1


def test_the_slider_calls_the_mean_a_mean_and_names_the_most_cards_made_due(console, alice, bob, clock):
    for learner, cards in ((alice, 2), (bob, 10)):
        for _ in range(cards):
            learner.answer(learner.new_card(), EASY)
    clock.shift(timedelta(days=3))
    console.get("/manage/retention/effect/")
    for learner in (alice, bob):
        learner.finish_jobs()

    page = console.get("/manage/retention/effect/").text

    assert "6 for the average learner, and up to 10 for one learner" in page

import numpy as np
import pytest

from core.accounts import links
from core.basics.days import to_day
from tests.support.learner import AGAIN, EASY, GOOD
from tests.support.simulated_learner import SimulatedLearner
from tests.support.studying import use_model


@pytest.fixture
def learner(alice, clock):
    return SimulatedLearner(alice, clock)


def due_days(learner):
    return dict(learner.cards.values_list("pk", "due_day"))


def make_plan(learner, options):
    """Preview and create a plan, and assert that the preview moves no card and matches the result."""
    before = due_days(learner)
    preview = learner.post("plans/preview/", options)
    assert due_days(learner) == before
    plan = learner.post("plans/", options, status=201)
    assert (
        sum(day != before[pk] for pk, day in due_days(learner).items())
        == preview["earlier"] + preview["later"]
    )
    assert plan["last_day"] == preview["last_day"]
    return plan, preview


@pytest.mark.parametrize("has_plan", [True, False])
def test_the_exam_target_is_reached_on_the_day(alice, learner, has_plan):
    cards, others = learner.add_cards(40, "Exam::Part"), learner.add_cards(10, "Other")
    learner.study(12)
    cards += learner.add_cards(20, "Exam")
    alice.set_options("Exam", new_per_day=1, desired_retention=0.85)
    untouched = {pk: due_days(alice)[pk] for pk in others}
    if has_plan:
        make_plan(
            alice, {"kind": "exam", "deck": alice.deck("Exam"), "day": learner.date(14), "recall": 0.95}
        )
    assert {pk: due_days(alice)[pk] for pk in others} == untouched

    minutes = learner.study(14)

    recall = np.array([learner.recall(pk) if pk in learner.memories else 0 for pk in cards])
    assert (recall.mean() >= 0.95) == has_plan
    assert max(minutes) < sum(minutes) / 4


@pytest.mark.parametrize(("starts_in", "model"), [(0, "fsrs-6"), (4, "fsrs-6"), (4, "context")])
def test_nothing_is_due_during_a_holiday(alice, learner, starts_in, model):
    use_model(alice, model)
    learner.add_cards(60)
    alice.set_options(new_per_day=8)
    learner.study(3)
    assert alice.cards.filter(
        due_day__range=(learner.today + starts_in, learner.today + starts_in + 6)
    ).exists()
    options = {
        "kind": "holiday",
        "first_day": learner.date(starts_in),
        "last_day": learner.date(starts_in + 6),
    }
    make_plan(alice, options)

    minutes = learner.study(starts_in + 8)

    assert minutes[starts_in:-1] == [0] * 7
    assert minutes[-1] > 0


def test_a_holiday_moves_a_card_that_got_a_due_date_without_an_answer(alice, learner):
    alice.act("set_due", [card := alice.new_card()], days="0")
    make_plan(alice, {"kind": "holiday", "first_day": learner.date(0), "last_day": learner.date(5)})
    assert due_days(alice)[card] > learner.today + 5
    assert alice.get("model/reschedule/")["earlier"] == 0


def test_the_card_that_would_lose_most_goes_before_the_holiday(alice, learner):
    weak, strong = learner.add_cards(2)
    for rating in (AGAIN, GOOD, GOOD):
        alice.answer(weak, rating)
    alice.answer(strong, EASY)
    alice.act("set_due", [weak, strong], days="8")
    make_plan(alice, {"kind": "holiday", "first_day": learner.date(6), "last_day": learner.date(10)})
    assert due_days(alice)[weak] < learner.today + 6
    assert due_days(alice)[strong] > learner.today + 10


@pytest.mark.slow
def test_a_backlog_is_cleared_in_about_the_minutes_given(alice, learner):
    learner.add_cards(200)
    alice.set_options(new_per_day=150)
    learner.study(1)
    alice.set_options(new_per_day=20)
    learner.wait(30)
    plan, preview = make_plan(alice, {"kind": "backlog", "minutes": 10})
    days = to_day(np.datetime64(plan["last_day"]).item()) - learner.today + 1

    minutes = learner.study(days)

    assert days > 3
    assert preview["cards"] > 140
    assert np.mean(minutes) <= 11
    assert max(minutes) < 14
    assert not alice.cards.filter(due_day__lt=learner.today).exists()
    assert len(learner.memories) == 150


def test_a_backlog_plan_puts_recently_learned_cards_before_long_forgotten_ones(alice, learner):
    forgotten, fresh = learner.add_cards(8, "Old"), learner.add_cards(2, "Fresh")
    for cards, days in ((forgotten, 300), (fresh, 4)):
        for card in cards * 2:
            alice.answer(card, GOOD)
        learner.wait(days)
    make_plan(alice, {"kind": "backlog", "minutes": 1})
    assert set(fresh) <= {card["id"] for card in alice.queue()} < {*fresh, *forgotten}


def test_undo_restores_what_was_not_answered_since_and_ends_the_plan(alice, learner):
    answered, *_ = cards = learner.add_cards(6)
    for card in cards:
        alice.answer(card, EASY)
    before = due_days(alice)
    options = {"kind": "holiday", "first_day": learner.date(2), "last_day": learner.date(20)}
    plan, _ = make_plan(alice, options)
    assert "already" in alice.post("plans/", options, status=409)["detail"]
    learner.wait(1)
    alice.answer(answered, EASY)
    kept = due_days(alice)[answered]

    alice.undo({"id": plan["change"]})

    assert due_days(alice) == before | {answered: kept}
    assert alice.get("plans/")["results"] == []


@pytest.mark.parametrize(
    ("options", "invalid_field"),
    [
        ({"kind": "nap"}, "kind"),
        ({"kind": "exam", "day": "2026-04-15", "recall": 0.9}, "day"),
        ({"kind": "exam", "day": "9999-12-31", "recall": 0.9}, "day"),
        ({"kind": "exam", "day": "2026-05-01", "recall": 95}, "recall"),
        ({"kind": "holiday", "first_day": "2026-04-14", "last_day": "2026-04-20"}, "first_day"),
        ({"kind": "holiday", "first_day": "2026-04-21", "last_day": "2026-04-20"}, "last_day"),
        ({"kind": "holiday", "first_day": "2026-04-21"}, "last_day"),
        ({"kind": "backlog", "minutes": 0}, "minutes"),
        ({"kind": "backlog", "minutes": 10}, "minutes"),
    ],
)
def test_an_invalid_plan_request_names_the_invalid_field(alice, options, invalid_field):
    assert list(alice.post("plans/", options | {"deck": alice.deck()}, status=400)) == [invalid_field]


def test_plans_can_be_made_without_cards(alice):
    make_plan(alice, {"kind": "exam", "deck": alice.deck(), "day": "2026-05-01", "recall": 0.9})
    make_plan(alice, {"kind": "holiday", "first_day": "2026-04-15", "last_day": "2026-04-15"})
    assert [plan["kind"] for plan in alice.get("plans/")["results"]] == ["holiday", "exam"]


@pytest.fixture
def plan_requests(alice, learner):
    """Add 120 cards, some overdue and some due soon, and return a request for each kind of plan."""
    for number, card in enumerate(learner.add_cards(120)):
        for rating in (GOOD, GOOD) if number % 3 else (EASY,):
            alice.answer(card, rating)
    learner.wait(6)
    return {
        "exam": {"kind": "exam", "deck": alice.deck(), "day": learner.date(12), "recall": 0.95},
        "holiday": {"kind": "holiday", "first_day": learner.date(3), "last_day": learner.date(6)},
        "backlog": {"kind": "backlog", "minutes": 2},
    }


def test_plans_hold_through_an_admins_rescheduling_and_its_reversal(alice, admin, learner, plan_requests):
    def check_plans_still_apply():
        alice.finish_jobs()
        days = np.array(list(due_days(alice).values())) - learner.today
        assert days.max() < 12
        assert not ((days >= 3) & (days <= 6)).any()
        assert (days < 0).sum() <= 50

    before = due_days(alice)
    plans = [alice.post("plans/", plan_requests[kind], status=201) for kind in ("backlog", "exam", "holiday")]
    check_plans_still_apply()
    admin.patch("admin/retention/", {"default": 0.7, "spread_days": 3})
    check_plans_still_apply()
    admin.post(f"admin/retention-changes/{admin.get('admin/retention-changes/')['results'][0]['id']}/revert/")
    check_plans_still_apply()
    for plan in plans:
        alice.undo({"id": plan["change"]})
    assert due_days(alice) == before


def test_a_backlog_plan_keeps_its_minutes_beside_a_holiday_and_a_rescheduling(
    alice, admin, learner, plan_requests
):
    def busiest_day():
        return np.bincount(np.maximum(np.array(list(due_days(alice).values())) - learner.today, 0)).max()

    at_once = busiest_day()
    make_plan(alice, plan_requests["backlog"])
    planned = busiest_day()
    assert planned < at_once / 3
    alice.post("plans/", plan_requests["holiday"], status=201)
    admin.patch("admin/retention/", {"default": 0.93, "spread_days": 1})
    alice.finish_jobs()
    assert busiest_day() <= 1.2 * planned


def test_an_exams_preview_says_when_time_is_too_short(alice, learner, plan_requests, client):
    client.post(links.login_url(alice.user))
    for days, recall, warns in ((1, 99, True), (20, 90, False)):
        page = client.get("/plans/", plan_requests["exam"] | {"day": learner.date(days), "recall": recall})
        assert ("too little time" in page.text) == warns

import io
import json
from collections import defaultdict
from pathlib import Path
from statistics import mean
from zoneinfo import ZoneInfo

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command

from collection import demo
from collection.demo.learner import create_learner, plan_exam
from collection.demo.source import demo_source
from core.basics.days import DAY_MS, StudyCalendar, now_ms
from core.collection_rules.notes import render
from core.media.store import blob_path
from core.models import MediaFile
from core.rendering.references import media_names
from core.text.plain import strip_markup
from core.vocabulary import Phase, Rating
from scheduling.models import StudyPlan
from tests.support.learner import Learner, ms

CALENDAR, TODAY = StudyCalendar(ZoneInfo("UTC"), 4), 20_500


def cards_of(source):
    return [card for note in source.notes for card in note.cards]


def remembered(cards, since_ms=0):
    return mean(
        review.rating != Rating.AGAIN
        for card in cards
        for review in card.reviews
        if review.phase_before == Phase.REVIEW and review.at_ms >= since_ms
    )


@pytest.mark.parametrize(
    ("zone", "moment"),
    [
        ("UTC", "2026-01-01T00:30Z"),
        ("Europe/Berlin", "2026-03-30T04:00+02:00"),  # The clocks went forward the day before.
        ("America/Los_Angeles", "2026-11-02T03:59-08:00"),
        ("Pacific/Auckland", "2028-02-29T23:00+13:00"),
    ],
)
def test_the_learner_is_on_target_and_up_to_date_whenever_the_demo_is_made(zone, moment):
    calendar = StudyCalendar(ZoneInfo(zone), 4)
    today = calendar.day_of(ms(moment))
    cards = cards_of(demo_source(calendar, today))

    assert remembered(cards) == pytest.approx(0.9, abs=0.01)
    assert remembered(cards, calendar.start_ms(today - 90)) == pytest.approx(0.9, abs=0.01)
    days_ago = {today - calendar.day_of(review.at_ms) for card in cards for review in card.reviews}
    assert sorted(days_ago)[:22] == list(range(1, 23))
    assert 23 not in days_ago
    due_days = [card.schedule.due_day for card in cards if card.reviews]
    assert min(due_days) == today
    assert 30 <= due_days.count(today) <= 50


def test_the_schedule_suits_the_learner_whatever_the_seed_and_verbs_are_weakest():
    runs = [cards_of(demo_source(CALENDAR, TODAY, seed)) for seed in range(8)]

    for since_ms in (0, CALENDAR.start_ms(TODAY - 90)):
        shares = [remembered(cards, since_ms) for cards in runs]
        assert mean(shares) == pytest.approx(0.9, abs=0.005)
        assert shares == pytest.approx([0.9] * len(runs), abs=0.018)  # This is three standard errors.
    for cards in runs:
        by_deck = defaultdict(list)
        for card in cards:
            if card.reviews:
                by_deck[card.deck].append(card)
        assert remembered(by_deck["Spanish::Verbs"]) < 0.85
        assert min(by_deck, key=lambda deck: remembered(by_deck[deck])) == "Spanish::Verbs"


def test_every_card_has_its_own_question_and_an_answer_and_its_picture_is_stored(db, clock):
    learner = Learner(create_learner(now_ms=now_ms()).username)
    sides = [render(card) for card in learner.cards.select_related("note__note_type", "deck")]

    assert len({each.question for each in sides}) == len(sides) == 758
    for each in sides:
        assert each.problem is None
        assert "" != strip_markup(each.question).strip() != strip_markup(each.answer).strip()
    stored = dict(MediaFile.objects.owned_by(learner.user).values_list("name", "digest"))
    shown = {name for each in sides for name in media_names(each.question)}
    assert shown == set(stored) == {"cell.svg", "flower.svg", "neuron.svg"}
    for name, digest in stored.items():
        with default_storage.open(blob_path(digest)) as file:
            assert file.read() == (Path(demo.__file__).with_name("pictures") / name).read_bytes()


def run_demo():
    call_command("demo", "--json", stdout=(output := io.StringIO()), stderr=io.StringIO())
    return json.loads(output.getvalue())


def test_the_command_tunes_the_learner_and_plans_one_exam_and_a_rerun_gives_only_a_new_link(db, clock):
    first = run_demo()
    learner = Learner(first["username"])
    user, reviews = learner.user, learner.reviews.count()
    today = user.calendar.day_of(now_ms())

    assert (user.username, user.is_simulated) == ("simulated-learner", True)
    scores = user.active_parameters.scores
    assert scores["log_loss"] < 0.97 * scores["default_log_loss"]
    questions = [card["question"] for card in learner.queue()]
    assert 40 <= len(questions) <= 60
    for mark in ('<img src="cell.svg"', 'class="cloze"', r"\("):
        assert any(mark in question for question in questions), mark

    second = run_demo()
    assert second["username"] == first["username"]
    assert second["login_url"] != first["login_url"]
    assert learner.reviews.count() == reviews
    [exam] = StudyPlan.objects.in_force(user, today)
    assert (exam.kind, exam.last_day, exam.recall) == ("exam", today + 18, 0.95)

    clock.shift(20 * DAY_MS / 1000)
    plan_exam(user, now_ms=now_ms())
    assert [plan.last_day for plan in StudyPlan.objects.in_force(user, today + 20)] == [today + 38]

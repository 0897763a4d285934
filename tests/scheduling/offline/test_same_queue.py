"""The browser's queue from stored cards must be the server's queue, after every answer and action."""

import json
import random
import subprocess
from datetime import timedelta
from pathlib import Path
from uuid import uuid4

import pytest

from core.api.fields import iso_instant
from core.basics.days import DAY_MS, now_ms, to_date, to_datetime
from core.models import Card, Deck, Preset
from core.vocabulary import Rating
from scheduling.learner_settings import LearnerSettings
from scheduling.queue.gathering import todays_queue
from scheduling.study.answering import answer_card
from scheduling.study.recording import Answer
from tests.scheduling.offline.stored import plan_of, records_of
from tests.support.files import program
from tests.support.studying import use_model

pytestmark = pytest.mark.slow

DECKS = ["Top", "Top::A", "Top::B", "Other"]
ACTIONS = [{"action": "bury"}, {"action": "suspend", "siblings": True}, {"action": "flag", "flag": 1}]


def random_collection(learner, rng):
    """Make decks with random limits, orders and burying, and notes of two cards, of which many are due."""
    cards = [
        card
        for deck in DECKS
        for card in learner.many_notes(
            ({"Text": f"{{{{c1::{n}}}}} {{{{c2::b}}}}"} for n in range(12)), deck, "Cloze"
        )
    ]
    past = [
        {
            "card": card,
            "rating": 3,
            "key": str(uuid4()),
            "answered_at": iso_instant(now_ms() - days * DAY_MS + n),
        }
        for card in rng.sample(cards, 55)
        for days in [rng.randint(1, 6)]
        for n in range(rng.choice([1, 2, 2, 2, 2]))
    ]
    learner.post("answers/", {"answers": past})
    for name in DECKS:
        options = {
            "new_per_day": rng.randint(2, 6),
            "reviews_per_day": rng.randint(6, 25),
            **{option: rng.random() < 0.5 for option in ("bury_new", "bury_reviews", "bury_day_learning")},
            # Orders by recall change with the time of day, and the browser has the order of the download.
            "review_order": rng.choice(
                [Preset.ReviewOrder.DUE, Preset.ReviewOrder.DECK_THEN_DUE, Preset.ReviewOrder.OLDEST]
            ),
            "new_gathering": rng.choice(Preset.NewGathering.values),
            "new_sorting": rng.choice(Preset.NewSorting.values),
            "new_mix": rng.choice(Preset.Mix.values),
            "learn_steps_s": rng.choice([[60, 600], [300], [60, 3600, 86_400]]),
        }
        preset = Preset.objects.create(owner=learner.user, name=name, **options)
        Deck.objects.filter(pk=learner.deck(name)).update(preset=preset)
    rules = {name: rng.random() < 0.5 for name in ("parent_limits_apply", "new_ignores_review_limit")}
    learner.patch("settings/", rules)
    learner.user.refresh_from_db()


def study_offline(learner, steps):
    plan = plan_of(learner)
    records = [each["card"] for each in records_of(learner, [card["id"] for card in plan["cards"]]).values()]
    script, scenario = (
        Path(__file__).with_name("study_offline.js"),
        {"plan": plan, "records": records, "steps": steps},
    )
    done = subprocess.run(
        [program("node"), script], input=json.dumps(scenario), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def assert_same_online(learner, clock, steps, offline):
    for step, seen in zip(steps, offline, strict=True):
        clock.move_to(to_datetime(step["atMs"]))
        queue = todays_queue(LearnerSettings(learner.user), step["deck"], step["atMs"], 1000)
        assert (seen["queue"], seen["counts"]) == (queue.card_ids, queue.counts._asdict())
        if not queue.card_ids:
            continue
        card = Card.objects.get(pk=queue.card_ids[0])
        if step.get("action"):
            learner.post("cards/bulk/", step["action"] | {"cards": [card.pk]})
            continue
        answer = Answer(
            card.pk, Rating(step["rating"]), uuid4(), card.version, signed_next_states=seen.get("offer", "")
        )
        review = answer_card(learner.user, answer, now_ms=step["atMs"]).review
        if not seen["estimates"][step["rating"] - 1]:
            assert review.interval_after_s == seen["intervals"][step["rating"] - 1]


def random_steps(learner, rng, start_ms, count, ratings=(1, 1, 2, 3, 3, 3, 3, 4)):
    scopes, steps, at_ms = [None, *map(learner.deck, DECKS)], [], start_ms
    for number in range(count):
        at_ms += rng.choice([5, 20, 200]) * 1000
        deck = steps[-1]["deck"] if number % 15 else rng.choice(scopes)
        action = rng.choice(ACTIONS) if rng.random() < 0.08 else None
        steps.append({"atMs": at_ms, "deck": deck, "rating": rng.choice(ratings), "action": action})
    return steps


@pytest.mark.parametrize("seed", range(4))
def test_one_day_in_any_deck(alice, clock, seed):
    rng = random.Random(seed)
    random_collection(alice, rng)
    if seed == 1:
        use_model(alice, "context")
    if seed == 2:
        day = to_date(alice.user.calendar.day_of(now_ms())) + timedelta(days=5)
        alice.post(
            "plans/",
            {"kind": "exam", "deck": alice.deck("Top::B"), "day": day.isoformat(), "recall": 0.95},
            status=201,
        )
    steps = random_steps(alice, rng, now_ms(), 90)

    offline = study_offline(alice, steps)

    assert len({seen["queue"][0] for seen in offline if seen["queue"]}) > 15
    assert_same_online(alice, clock, steps, offline)


def test_across_the_rollover(alice, clock):
    """Good is left out, because the due day of a card that it takes out of its steps is only an estimate."""
    rng = random.Random(5)
    random_collection(alice, rng)
    # A card that comes due through an answer on the device has no place in the stored order.
    Preset.objects.update(learn_steps_s=[60, 600], day_learning_mix=Preset.Mix.BEFORE)
    rollover_ms = alice.user.calendar.start_ms(alice.user.calendar.day_of(now_ms()) + 1)
    steps = random_steps(alice, rng, rollover_ms - 3_600_000, 20, ratings=[4])
    steps += [{"atMs": rollover_ms - 30_000, "deck": None, "rating": 1}]
    steps += random_steps(alice, rng, rollover_ms, 50, ratings=[1, 4, 4])

    offline = study_offline(alice, steps)

    assert offline[20]["intervals"][0] == 86_400
    assert offline[21]["counts"]["new"] + offline[21]["counts"]["review"] > 0
    assert_same_online(alice, clock, steps, offline)

"""The cache that lasts from one answer to the next changes no reply, and saves most queries."""

import random
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core.models import Preset
from scheduling.study import cache
from tests.support.learner import AGAIN, EASY, GOOD, HARD
from tests.support.studying import use_model

OPTIONS = {
    "plain": {},
    "burying": {"bury_new": True, "bury_reviews": True, "bury_day_learning": True},
    "long steps": {"learn_steps_s": [60, 86_400], "relearn_steps_s": [600, 86_400], "leech_threshold": 2},
    "by recall": {"review_order": Preset.ReviewOrder.LOWEST_RECALL},
}


def collection(learner, clock):
    """Make new and due cards with siblings, in two subdecks whose limits hold some back."""
    cards = [
        card
        for number in range(24)
        for card in learner.note(
            f"Top::{'AB'[number % 2]}", "Cloze", Text=f"{{{{c1::{number}}}}} {{{{c2::b}}}}"
        )["cards"]
    ]
    learner.act("set_due", cards[:30], days="0-1")
    clock.shift(timedelta(hours=1))
    return cards


def fresh_queue(learner, **query):
    """Ask for the queue without disturbing the cache of the answers."""
    kept = cache.take_cache(learner.user)
    reply = learner.get("study/next/", limit=60, **query)
    cache.take_cache(learner.user)
    if kept:
        kept.keep()
    return reply


@pytest.mark.parametrize(("options", "model"), [*((name, None) for name in OPTIONS), ("plain", "context")])
def test_each_answers_reply_equals_a_queue_that_is_read_afresh(alice, clock, options, model):
    cards, rng = collection(alice, clock), random.Random(1)
    Preset.objects.update(new_per_day=9, reviews_per_day=20, **OPTIONS[options])
    if model:
        use_model(alice, model)
    queue, answers = [], 0
    for step in range(45):
        clock.shift(timedelta(hours=24) if step % 15 == 14 else timedelta(seconds=rng.randint(5, 400)))
        if step % 20 == 19:
            alice.act("suspend", [rng.choice(cards)])
        card = rng.choice(queue[:3])["id"] if queue and step % 7 else rng.choice(cards)
        reply = alice.answer(card, rng.choice([AGAIN, HARD, GOOD, GOOD, EASY]), limit=60)
        fresh = fresh_queue(alice)
        queue = [each for each in (reply["next"], *reply["upcoming"]) if each]
        assert (queue, reply["counts"]) == (
            [each for each in (fresh["card"], *fresh["upcoming"]) if each],
            fresh["counts"],
        )
        answers += bool(queue)
    assert answers > 30


@pytest.mark.parametrize("model", [None, "fsrs-7", "context"])
def test_an_answer_and_the_next_card_take_at_most_twelve_queries(alice, clock, model):
    collection(alice, clock)
    if model:
        use_model(alice, model)
    card = alice.get("study/next/")["card"]
    for number in range(12):
        clock.shift(timedelta(seconds=5))
        answer = {"rating": GOOD, "key": f"{number:032}", "version": card["version"], "offer": card["offer"]}
        with CaptureQueriesContext(connection) as queries:
            card = alice.post(f"cards/{card['id']}/answer/", answer)["next"]
        assert len([each for each in queries if "SAVEPOINT" not in each["sql"]]) <= 12


def test_a_write_by_another_process_is_noticed(alice, clock):
    collection(alice, clock)
    first, second, third = (card["id"] for card in alice.queue()[:3])
    alice.answer(first, EASY)
    kept = cache.take_cache(alice.user)
    alice.answer(second, EASY)
    kept.keep()
    reply = alice.answer(third, EASY, limit=60)
    assert not {first, second, third} & {each["id"] for each in (reply["next"], *reply["upcoming"])}

"""Helpers that activate a memory model for a learner and simulate study with random answers."""

import random
from datetime import timedelta
from uuid import uuid4

from core.basics.days import now_ms
from core.models import Card, ParameterSet
from core.vocabulary import Rating
from scheduling.memory.bases import default_other_bases
from scheduling.memory.scheduler import Scheduler
from scheduling.study.answering import answer_card
from scheduling.study.recording import Answer


def use_model(learner, model):
    """Activate `model` for the learner with default weights, as if a fit had chosen it."""
    weights = Scheduler(others=default_other_bases()).weights
    made = ParameterSet.objects.create(
        owner=learner.user, model=model, trained_through_ms=0, origin="default", weights=weights
    )
    learner.post(f"parameter-sets/{made.pk}/activate/")
    learner.finish_jobs()


def study_for_days(learner, clock, *, notes, days, seed=1, through_api=False):
    """Add `notes` notes of two cards each, answer them at random for `days` days, and return the card ids.

    The cards are first studied in random order, and each is answered on about every third of those days.
    """
    rng = random.Random(seed)
    texts = ({"Text": f"{{{{c1::{n}}}}} {{{{c2::b}}}}"} for n in range(notes))
    cards = learner.many_notes(texts, note_type="Cloze")
    for _ in range(days):
        for card in rng.choices(cards, k=len(cards) // 3):
            clock.shift(timedelta(seconds=rng.randint(5, 900)))
            rating, duration_ms = rng.choices(list(Rating), [2, 1, 6, 1])[0], rng.randint(0, 20_000)
            if through_api:  # The API also prepares the next card, so this branch takes twice as long.
                learner.answer(card, rating, duration_ms=duration_ms)
            else:
                answer = Answer(card, rating, uuid4(), Card.objects.get(pk=card).version, duration_ms)
                answer_card(learner.user, answer, now_ms=now_ms())
        clock.shift(timedelta(hours=rng.randint(20, 50)))
    return cards

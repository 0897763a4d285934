"""A simulated learner who studies through the API."""

import random
from datetime import timedelta

from core.models import ParameterSet
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.models.fsrs7 import Fsrs7


def use_model(learner, model):
    """With default weights, as a fit would have left it."""
    weights = {"weights": Fsrs6().w, "fsrs7_weights": Fsrs7().w}
    made = ParameterSet.objects.create(
        owner=learner.user, model=model, trained_through_ms=0, origin="default", **weights
    )
    learner.post(f"parameter-sets/{made.pk}/activate/")
    learner.finish_jobs()


def study_for_days(learner, clock, *, notes, days, seed=1):
    """Each note has two cards. They are met out of order, and each comes up about every third day."""
    chance = random.Random(seed)
    cards = [
        card
        for n in range(notes)
        for card in learner.note("Deck", "Cloze", Text=f"{{{{c1::{n}}}}} {{{{c2::b}}}}")["cards"]
    ]
    for _ in range(days):
        for card in chance.choices(cards, k=len(cards) // 3):
            clock.shift(timedelta(seconds=chance.randint(5, 900)))
            learner.answer(
                card, chance.choices([1, 2, 3, 4], [2, 1, 6, 1])[0], duration_ms=chance.randint(0, 20_000)
            )
        clock.shift(timedelta(hours=chance.randint(20, 50)))
    return cards

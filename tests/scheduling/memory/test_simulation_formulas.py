import numpy as np
import pytest
from pytest import approx

from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.models.fsrs7 import Fsrs7
from scheduling.memory.scheduler import Scheduler
from scheduling.memory.simulation import formulas
from scheduling.memory.simulation.simulator import CARD, DeckRules, deck_table


@pytest.mark.parametrize("scheduler", [Scheduler(), Scheduler(Fsrs6(), Fsrs7(), "fsrs-7")], ids=["6", "7"])
def test_the_compiled_formulas_match_the_scheduler(scheduler):
    (deck,), random = deck_table([DeckRules(scheduler, 20, 200)]), np.random.default_rng(1)
    for first in [1, 2, 3, 4] * 10:
        (card,), state = np.zeros(1, CARD), scheduler.after(None, first, 0, 0)
        formulas.start(deck, card, first)
        for rating, days in zip(
            random.integers(1, 5, 8).tolist(), random.choice([0, 1, 3, 40], 8).tolist(), strict=True
        ):
            assert formulas.recall(deck, card, days + 1) == approx(scheduler.recall(state, days + 1))
            assert formulas.days_until(deck, card, 0.87) == approx(
                scheduler.days_until(state, 0.87), rel=0.002, abs=0.001
            )
            formulas.answer(deck, card, rating, days)
            state = scheduler.state_after_hypothetical_answer(state, days, rating)

import numpy as np
import pytest
from pytest import approx

from core.basics.days import DAY_MS
from scheduling.memory.bases import default_other_bases
from scheduling.memory.context import formulas, priors, records
from scheduling.memory.curves import Correction
from scheduling.memory.evidence import STAGES, Evidence
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.scheduler import Scheduler
from scheduling.memory.simulation import scheduling
from scheduling.memory.simulation.simulator import CARD, DeckRules, deck_table
from tests.support.histories import FORGETFUL

EVIDENCE = Evidence(FORGETFUL, tuple(range(STAGES)), tuple(range(0, 3 * STAGES, 3)))
FITTED = [
    Scheduler(Fsrs6(), default_other_bases(), name, EVIDENCE) for name in ("fsrs-6", "fsrs-7", "context")
]


@pytest.mark.parametrize("scheduler", [Scheduler(), *FITTED], ids=["defaults", "6", "7", "context"])
def test_the_compiled_formulas_match_the_scheduler(scheduler):
    (deck,), random = deck_table([DeckRules(scheduler, 20, 200)]), np.random.default_rng(1)

    def after(state, rating, day):
        found = scheduler.after(state, rating, day * DAY_MS, day)
        if scheduler.name == "context":
            moment = scheduler.moment_answered(state, found, rating)
            formulas.record_own_answer(record, moment, rating, 0.0)
            formulas.set_correction(record, priors.SHIPPED.context[0], moment, rating)
        return scheduler.corrected(found, Correction.of(record["correction"].tolist()))

    for first in [1, 2, 3, 4] * 10:
        (card,), (record,) = np.zeros(1, CARD), np.zeros(1, records.CARD)
        state = after(None, first, 0)
        scheduling.start(deck, card, first)
        for rating, days in zip(
            random.integers(1, 5, 8).tolist(), random.choice([0, 1, 3, 40], 8).tolist(), strict=True
        ):
            assert scheduling.recall(deck, card, days + 1.0) == approx(scheduler.recall(state, days + 1))
            assert max(scheduling.days_until(deck, card, 0.87), 1) == approx(
                max(scheduler.days_until(state, 0.87), 1), rel=0.002
            )
            scheduling.answer(deck, card, rating, float(days))
            state = after(state, rating, state.day + days)

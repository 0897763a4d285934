from dataclasses import replace

import numpy as np
from pytest import approx

from scheduling.memory.context import kernel, priors
from scheduling.memory.context.formulas import MAX_SHIFT
from scheduling.memory.curves import Correction
from scheduling.memory.metrics import log_loss
from scheduling.memory.models.context import Context, ContextLive
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.models.fsrs7 import Fsrs7
from scheduling.memory.scheduler import MAX_CONTEXT_INTERVAL_RATIO, Scheduler
from tests.support.histories import simulated_history

WEIGHTS = (*Fsrs6().w, *Fsrs7().w)
SCHEDULER = Scheduler(fsrs7=Fsrs7(), name="context")


def test_nothing_after_a_cards_last_answer_changes_what_context_predicts_for_it():
    history = simulated_history(cards=80)
    before = [kind(WEIGHTS).predict(history) for kind in (Context, ContextLive)]
    for row in history.targets[50::40]:
        later = history.time_rank > history.time_rank[row - 1]
        other = replace(
            history,
            rating=np.where(later, 1, history.rating),
            duration_ms=np.where(later, 60_000, history.duration_ms),
        )
        alone = history.select(~later | (history.card == history.card[row]))

        assert Context(WEIGHTS).predict(other)[row] == before[0][row]
        assert Context(WEIGHTS).predict(alone)[alone.review_id == history.review_id[row]] == approx(
            [before[0][row]]
        )
        assert ContextLive(WEIGHTS).predict(other)[row] < before[1][row]


def test_a_slow_answer_does_not_leak_into_its_own_prediction_through_its_timestamp():
    history = simulated_history(cards=80)
    last = history.targets[-1]
    history = history.through(last)
    slower = replace(history, at_ms=history.at_ms + 30_000 * (history.time_rank == history.time_rank.max()))
    row = history.targets[-1]
    assert ContextLive(WEIGHTS).predict(slower)[row] == approx(
        ContextLive(WEIGHTS).predict(history)[row], abs=1e-3
    )


def test_context_predicts_better_when_answer_times_signal_the_next_lapse():
    history = simulated_history(cards=500)
    will_fail = ~np.roll(history.recalled, -1) & (np.random.default_rng(1).random(len(history)) < 0.8)
    informative, rows = (
        replace(history, duration_ms=np.where(will_fail, 20_000, 5000)),
        history.targets[-1000:],
    )
    plain, informed = (
        log_loss(history.recalled[rows], Context(WEIGHTS).predict(each)[rows])
        for each in (history, informative)
    )
    assert informed < 0.85 * plain


def test_with_extreme_coefficients_the_curve_still_falls_and_intervals_stay_near_fsrs():
    random, history, days = (
        np.random.default_rng(2),
        simulated_history(cards=30),
        np.geomspace(1e-3, 36_500, 200),
    )
    odds, state = kernel.fsrs_log_odds(history, Fsrs6(), Fsrs7()), SCHEDULER.after(None, 3, 0, 0)
    plain = [replace(SCHEDULER, name=name).days_until(state, 0.9) for name in ("fsrs-6", "fsrs-7")]
    for _ in range(10):
        extreme_prior = priors.Prior.of(
            *(random.normal(0, 5, len(each)) for each in (priors.CONTEXT, priors.LIVE))
        )
        for correction in kernel.run(history, odds, extreme_prior).cards.records["correction"][:5].tolist():
            corrected = state._replace(correction=Correction(*correction))
            assert (np.diff(SCHEDULER.recall(corrected, days)) <= 0).all()
            assert abs(correction[0] + 2.3 * (correction[1] + correction[2] - 1)) <= MAX_SHIFT + 1e-9
            assert (
                min(plain) / MAX_CONTEXT_INTERVAL_RATIO
                <= SCHEDULER.days_until(corrected, 0.9)
                <= max(plain) * MAX_CONTEXT_INTERVAL_RATIO
            )


def test_intervals_invert_the_curve():
    random, scheduler, state, at_ms = np.random.default_rng(3), replace(SCHEDULER, name="fsrs-7"), None, 0
    for _ in range(200):
        at_ms += int(10 ** random.uniform(4, 10))
        state = scheduler.after(
            None if random.random() < 0.15 else state, int(random.integers(1, 5)), at_ms, 0
        )
        days = scheduler.blend(state).days_until(retention := random.uniform(0.7, 0.99))
        if 2e-5 < days < 36_000:
            assert scheduler.fsrs7.recall(state.fsrs7, days) == approx(retention, abs=1e-5)


def test_the_interval_is_capped_when_the_curve_never_falls_to_the_desired_retention():
    flat = Scheduler(fsrs7=Fsrs7((*Fsrs7().w[:24], 0.01, 0.85, 0.99, *Fsrs7().w[27:])), name="fsrs-7")
    state = flat.after(None, 4, 0, 0)
    assert flat.recall(state, 1000) > 0.9
    assert flat.days_until(state, 0.9) == approx(3 * 8.2956)

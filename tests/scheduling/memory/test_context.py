from dataclasses import replace

import numpy as np
from pytest import approx

from scheduling.memory.bases import default_other_bases
from scheduling.memory.context import priors
from scheduling.memory.context.formulas import MAX_SHIFT, MAX_SPEED_RATIO
from scheduling.memory.curves import Correction
from scheduling.memory.evidence import Evidence
from scheduling.memory.metrics import log_loss
from scheduling.memory.models.scheduling import Context, ContextLive
from scheduling.memory.replay import Replay
from scheduling.memory.scheduler import Scheduler
from tests.support.histories import simulated_history

SCHEDULER = Scheduler(others=default_other_bases(), name="context", evidence=Evidence())
WEIGHTS = (SCHEDULER,)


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


def test_with_extreme_coefficients_the_curve_still_falls_and_intervals_stay_within_the_limit():
    random, history, days = (
        np.random.default_rng(2),
        simulated_history(cards=30),
        np.geomspace(1e-3, 36_500, 200),
    )
    state = SCHEDULER.after(None, 3, 0, 0)
    # Only a passed review may shift a curve further, so that its interval grows.
    follows_a_pass = (history.recalled & (history.elapsed_days > 0))[history.targets - 1]
    assert not follows_a_pass.all()
    for _ in range(10):
        extreme_prior = priors.Prior.of(
            *(random.normal(0, 5, len(each)) for each in (priors.CONTEXT, priors.LIVE))
        )
        run = Replay(SCHEDULER, history).context(extreme_prior)
        offset, _, *mix = np.array(run.correction.numbers)[:, history.targets]
        shift = offset + 2.3 * (sum(mix) - 1)
        assert (np.array(mix) >= 0).all()
        assert (shift >= -MAX_SHIFT - 1e-9).all()
        assert (shift[~follows_a_pass] <= MAX_SHIFT + 1e-9).all()
        for correction in run.cards.records["correction"][:5].tolist():
            corrected = state._replace(correction=Correction.of(correction))
            assert (np.diff(SCHEDULER.recall(corrected, days)) <= 0).all()
            assert 1 / MAX_SPEED_RATIO <= corrected.correction.speed <= MAX_SPEED_RATIO
            assert SCHEDULER.days_until(corrected, 0.9) <= state.evidence.limit_days + 1e-9


def test_intervals_invert_the_curve():
    random, scheduler, state, at_ms = np.random.default_rng(3), replace(SCHEDULER, name="fsrs-7"), None, 0
    for _ in range(200):
        at_ms += int(10 ** random.uniform(4, 10))
        state = scheduler.after(
            None if random.random() < 0.15 else state, int(random.integers(1, 5)), at_ms, 0
        )
        days = scheduler.blend(state).days_until(retention := random.uniform(0.7, 0.99))
        if 2e-5 < days < 36_000:
            assert scheduler.others[0].recall(state.others[0], days) == approx(retention, abs=1e-5)

"""Every model that can schedule must keep the rules in docs/models.md."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from pytest import approx

from core.basics.days import DAY_MS
from core.vocabulary import Phase, ReviewKind
from scheduling.memory.anki_recipe import fit_like_anki
from scheduling.memory.bases import default_other_bases
from scheduling.memory.checks import first_fault
from scheduling.memory.evidence import Evidence, stages_before
from scheduling.memory.model import Training
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.models.fsrs7 import Fsrs7
from scheduling.memory.models.scheduling import SCHEDULING_MODELS
from scheduling.memory.paths import USUAL_PATHS, Walker
from scheduling.memory.replay import last_states, states_around
from scheduling.memory.scheduler import Event, Scheduler
from scheduling.memory.simulation.population import simulated_learner
from tests.support import schedule_rules
from tests.support.fsrs_peer import FsrsRs
from tests.support.histories import history_of, real_history

FLAT = Fsrs7((*Fsrs7().w[:24], 0.01, 0.85, 0.99, *Fsrs7().w[27:]))
# These simulated learners recall 61%, 89%, 94% and 97% of their reviews.
LEARNERS = [11, 17, 28, 26, *(pytest.param(letter, marks=pytest.mark.slow) for letter in "abcd")]


@cache
def training_of(learner):
    return Training(
        (real_history(learner) if isinstance(learner, str) else simulated_learner([7, learner])).complete()
    )


@pytest.mark.parametrize("learner", LEARNERS)
def test_fitted_models_keep_the_rules(learner):
    training = training_of(learner)
    history = training.history
    for kind in SCHEDULING_MODELS.values():
        walker = training.fit(kind).walker(history)
        _, states = schedule_rules.last_states(walker.scheduler, history)
        assert first_fault(walker) is None
        assert schedule_rules.share_of_bound(walker, training.fit(FsrsRs), history) <= 1
        for retention in (0.8, 0.9, 0.95):
            assert schedule_rules.share_due_at(retention, walker.scheduler, states) >= 0.9
    assert schedule_rules.effect_of_other_cards(walker.scheduler, history, cards=2) <= 1.5


def test_the_usual_weights_give_about_the_intervals_of_fsrs_rs():
    training = training_of(28)
    ours, theirs = (
        Walker(Scheduler(each)) for each in (fit_like_anki(training.history), training.fit(FsrsRs))
    )
    for path in USUAL_PATHS.values():
        assert ours.intervals(path)[:2] == approx(theirs.intervals(path)[:2], rel=0.4, abs=2)


def test_a_curve_that_never_falls_is_limited_and_still_follows_the_retention():
    scheduler = Scheduler(others=(FLAT, *default_other_bases()[1:]), name="fsrs-7", evidence=Evidence())
    state = scheduler.after(None, 4, 0, 0)
    assert scheduler.blend(state).recall(1000) > 0.9
    assert scheduler.days_until(state, 0.9) == approx(1.2 * 8.2956 + 5)
    for retention in (0.7, 0.8, 0.9, 0.97):
        assert scheduler.recall(state, scheduler.days_until(state, retention)) == approx(retention)


@pytest.mark.parametrize(
    ("cards", "lapses", "tested"), [(29, 0, (0, 0)), (30, 3, (40, 40)), (30, 4, (0, 40))]
)
def test_a_gap_is_tested_by_thirty_reviews_and_passed_by_nine_in_ten(cards, lapses, tested):
    rows = [row for card in range(cards) for row in [(card, 0, 3), (card, 40, 1 if card < lapses else 3)]]
    evidence = Evidence.of(history_of(rows))
    good, easy = (evidence.first(rating) for rating in (3, 4))
    assert (evidence.passed_gaps[good.stage], evidence.tested_gaps[good.stage]) == tested
    assert (good.supported_days, easy.supported_days) == (1.75 * tested[0], 0)


def test_a_whole_history_is_replayed_as_each_card_is():
    history = training_of(28).history
    for name in SCHEDULING_MODELS:
        scheduler = replace(training_of(28).fit(SCHEDULING_MODELS["fsrs-6"]).scheduler, name=name)
        (before, after), state = states_around(scheduler, history), None
        assert (before.evidence.stage == stages_before(history))[history.targets].all()
        expected = scheduler.days_until(after, 0.9)
        columns = np.array([history.rating, history.at_ms, history.day, history.phase]).T[:300].tolist()
        for row, answer in enumerate(columns):
            state = scheduler.after(None if history.is_first[row] else state, *answer)
            assert scheduler.days_until(state, 0.9) == approx(expected[row])


@pytest.mark.parametrize(
    ("changes", "fault"),
    [({15: 0.0}, "kept pressing Hard"), ({0: 8.0, 1: 8.0, 2: 8.0}, "Again first"), ({18: 0.9}, "same day")],
)
def test_the_checks_find_weights_that_break_a_rule(changes, fault):
    weights = [changes.get(index, each) for index, each in enumerate(Fsrs6().w)]
    weights[17] *= 0.4
    assert fault in first_fault(Walker(Scheduler(Fsrs6(tuple(weights)))))


@pytest.mark.parametrize("name", SCHEDULING_MODELS)
def test_replaying_in_blocks_and_only_some_rows_gives_the_same_predictions(name, monkeypatch):
    history, model = training_of(28).history, training_of(28).fit(SCHEDULING_MODELS[name])
    expected, rows = model.predict(history), history.targets[200:400]
    monkeypatch.setattr("scheduling.memory.replay._ROWS_PER_BLOCK", len(history) // 3)
    assert model.predict_rows(history, rows) == approx(expected[rows], rel=1e-9)


@pytest.mark.parametrize("name", SCHEDULING_MODELS)
def test_many_cards_are_replayed_together_as_each_is_alone(name):
    random, scheduler = np.random.default_rng(4), training_of(28).fit(SCHEDULING_MODELS[name]).scheduler
    kinds = [ReviewKind.ANSWER] * 12 + [ReviewKind.RESET, ReviewKind.PRACTICE]
    phases = [Phase.NEW, None, *[Phase.LEARNING, Phase.REVIEW] * 8]
    histories = [
        [
            Event(
                day * DAY_MS + 1000 * number,
                day,
                random.choice(kinds),
                int(random.integers(1, 5)),
                random.choice(phases),
            )
            for number, day in enumerate(np.cumsum(random.choice([0, 1, 9], random.integers(15))).tolist())
        ]
        for _ in range(150)
    ]
    assert last_states(scheduler, histories) == [scheduler.replay(events) for events in histories]

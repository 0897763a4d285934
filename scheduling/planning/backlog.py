"""Catching up within some minutes a day."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from core.days import Day
from core.errors import InvalidInput
from core.models import User
from core.vocabulary import Rating
from scheduling.histories import load_history
from scheduling.memory.history import Floats, Ints
from scheduling.memory.maths import Number
from scheduling.memory.models.fsrs import Memory
from scheduling.memory.simulation.habits import RELEARNING, REVIEW, Habits, habits_of
from scheduling.models import StudyPlan
from scheduling.moving import Plan
from scheduling.planning.proposals import Proposal, active_cards, check_no_clash, recall_on, study_days
from scheduling.planning.steering import plans_in_force
from scheduling.population import CardGroup, groups_of, joined

MAX_MINUTES, MAX_DAYS = 720, 365
_SLIP_DAYS = 7


def propose_backlog(user: User, today: Day, *, minutes: int) -> Proposal:
    """Rehearses day after day until nothing waits.

    A day first takes the cards that earlier answers bring back. The rest of its time goes to the cards
    that would lose most recall in another week, for each second that they are expected to take.
    """
    if not 1 <= minutes <= MAX_MINUTES:
        raise InvalidInput("minutes", f"Give 1 to {MAX_MINUTES} minutes.")
    plan = StudyPlan(kind=StudyPlan.Kind.BACKLOG, first_day=today, last_day=today, minutes=minutes)
    check_no_clash(plan, in_force := plans_in_force(user, today))
    groups = groups_of(user, active_cards())
    due = joined(group.due_days for group in groups)
    if not (waiting := int((due <= today).sum())):
        raise InvalidInput("minutes", "No review is due, so there is nothing to catch up on.")

    rehearsal, habits = _Rehearsal(groups), habits_of(load_history(user))
    days, has_day, at_once = due.copy(), np.zeros(len(due), bool), 0.0
    for day in study_days(count(today), in_force, MAX_DAYS).tolist():
        cards = np.flatnonzero(rehearsal.due <= day)
        recall = rehearsal.recall(cards, day)
        seconds = _expected_seconds(habits, recall)
        at_once = at_once or float(seconds.sum())
        value = np.where(
            has_day[cards], np.inf, (recall - rehearsal.recall(cards, day + _SLIP_DAYS)) / seconds
        )
        order = np.argsort(-value, kind="stable")
        taken = cards[order][(seconds[order].cumsum() <= 60 * minutes) | has_day[cards[order]]]
        if day > today:
            days[taken[~has_day[taken]]] = day
        has_day[taken] = True
        rehearsal.answer(taken, day)
        if len(taken) == len(cards):
            plan.last_day = day
            break
    else:
        raise InvalidInput("minutes", "At that pace you would not catch up within a year. Give more minutes.")

    facts = {
        "cards": waiting,
        "minutes_at_once": at_once / 60,
        "recall_when_due": float(recall_on(groups, today)[due <= today].mean()),
        "recall_as_planned": float(recall_on(groups, np.maximum(days, today))[due <= today].mean()),
    }
    return Proposal(
        plan, Plan.of(today, groups, days, joined(group.interval_days for group in groups)), facts
    )


def _expected_seconds(habits: Habits, recall: Floats) -> Floats:
    after_again = habits.steps[1][0]
    relearning = after_again @ habits.seconds[RELEARNING] / after_again[Rating.GOOD - 1 :].sum()
    passing, failing = habits.passing @ habits.seconds[REVIEW], habits.seconds[REVIEW][0] + relearning
    return np.asarray(recall * passing + (1 - recall) * failing)


class _Rehearsal:
    """Cards that get supposed answers, under FSRS-6. It is seeded, so a plan is what its preview showed."""

    def __init__(self, groups: Sequence[CardGroup]) -> None:
        self._models, self._chance = [group.scheduler.six for group in groups], np.random.default_rng(0)
        self._model_of = joined(np.full(len(group.ids), place) for place, group in enumerate(groups))
        self._memory = np.concatenate([group.trace.memory for group in groups], axis=1)
        self._answered = joined(group.trace.day for group in groups)
        self._retentions = joined(group.retentions for group in groups)
        self.due: Ints = joined(group.due_days for group in groups)

    def recall(self, cards: Ints, day: Day) -> Floats:
        found = np.empty(len(cards))
        for place, model in enumerate(self._models):
            some = cards[own := self._model_of[cards] == place]
            found[own] = model.recall(
                Memory(*self._memory[:, some]), np.maximum(day - self._answered[some], 0)
            )
        return found

    def answer(self, cards: Ints, day: Day) -> None:
        passes = self._chance.random(len(cards)) < self.recall(cards, day)
        for place, model in enumerate(self._models):
            some = cards[own := self._model_of[cards] == place]
            ratings: Number = np.where(passes[own], Rating.GOOD, Rating.AGAIN)
            memory = model.next_memory(
                Memory(*self._memory[:, some]), ratings, np.maximum(day - self._answered[some], 0)
            )
            self._memory[:, some], self._answered[some] = memory, day
            self.due[some] = day + np.maximum(np.rint(model.days_until(memory, self._retentions[some])), 1)

"""Replays a whole history with one scheduler, as arrays."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from core.vocabulary import Phase, Rating, ReviewKind, SchedulerName
from scheduling.memory.context import priors
from scheduling.memory.context.records import ContextInputs
from scheduling.memory.curves import Correction, longer_gap
from scheduling.memory.exact_array import ExactArray
from scheduling.memory.history import Floats, History, Ints
from scheduling.memory.maths import Number, each_row, map_numbers, put_rows, take_rows
from scheduling.memory.scheduler import Event, MemoryState, Scheduler

if TYPE_CHECKING:
    from scheduling.memory.context.kernel import RunResult

_ROWS_PER_BLOCK = 70_000  # Each row of a block takes about 600 bytes while it is replayed.
_FEWEST_FOR_ARRAYS = 40  # Fewer cards are faster one by one.
_ANSWER, _RESET, _NEW = int(ReviewKind.ANSWER), int(ReviewKind.RESET), int(Phase.NEW)


class Replay:
    """Holds the memory state that the card of each of `rows` had `before` that answer.

    By default those are all rows. With fewer, only the answers that their predictions need are replayed. A
    card has no state before its first answer, so there `before` is meaningless.
    """

    def __init__(
        self, scheduler: Scheduler, history: History, rows: Ints | None = None, *, for_context: bool = False
    ) -> None:
        self.scheduler, self.history = scheduler, history
        self.rows = np.arange(len(history)) if rows is None else rows
        has_context = bool(scheduler.others) and (for_context or scheduler.name == SchedulerName.CONTEXT)
        is_needed = history.time_rank < history.count_through(self.rows)
        if not has_context:
            is_needed &= np.isin(history.first_row, history.first_row[self.rows])
        self.before = _blank(scheduler, len(self.rows))
        self._context_inputs = ContextInputs.blank(len(history) * has_context)
        place = history.places_in(self.rows)
        for block in history.blocks(_ROWS_PER_BLOCK):
            block = block[is_needed[block]]
            before, after = states_around(scheduler, part := history.select(block))
            kept = np.flatnonzero(place[block] >= 0)
            put_rows(self.before, place[block[kept]], take_rows(before, kept))
            if has_context:
                put_rows(self._context_inputs, block, _context_inputs(scheduler, part, before, after))

    def predicted(self, correction: Correction | None = None) -> Floats:
        """Return the predicted recall of each of `rows`, or NaN for first answers.

        A caller that has run `context` already can pass its correction.
        """
        history, before, rows = self.history, self.before, self.rows
        if self.scheduler.name == SchedulerName.CONTEXT:
            before = before._replace(correction=correction or self.context(with_live=False).correction)
        predicted = np.empty(len(rows))
        for start in range(0, len(rows), _ROWS_PER_BLOCK):
            block = slice(start, start + _ROWS_PER_BLOCK)
            predicted[block] = self.scheduler.predicted(
                take_rows(before, block), history.clock_ms[rows[block]], history.day[rows[block]]
            )
        return np.where(history.is_first[rows], np.nan, predicted)

    def context(
        self, prior: priors.Prior = priors.SHIPPED, *, keep_features: bool = False, with_live: bool = True
    ) -> "RunResult":
        """Run the context models up to the last of `rows`. That needs `for_context`, or that model."""
        from scheduling.memory.context import kernel  # Importing numba takes over a second.

        assert len(self._context_inputs.is_repeat) == len(self.history)
        return kernel.run(
            self.history,
            self.rows,
            self._context_inputs,
            prior,
            keep_features=keep_features,
            with_live=with_live,
        )


def run_context(scheduler: Scheduler, history: History, *, with_live: bool = True) -> "RunResult":
    """Run the context models over the whole history, to get the records after its last answer."""
    return Replay(scheduler, history, history.in_time_order[-1:], for_context=True).context(
        with_live=with_live
    )


def _blank(scheduler: Scheduler, rows: int) -> MemoryState:
    return map_numbers(lambda _: np.zeros(rows), scheduler.after(None, Rating.GOOD, 0, 0))


def states_around(scheduler: Scheduler, history: History) -> tuple[MemoryState, MemoryState]:
    """Return the states before and after each row."""
    columns = (history.rating, history.clock_ms, history.day, history.phase)
    after, states = _blank(scheduler, len(history)), None
    for rows in history.steps():
        states = scheduler.after(states and take_rows(after, rows - 1), *(column[rows] for column in columns))
        put_rows(after, rows, states)
    return take_rows(after, np.arange(len(history)) - ~history.is_first), after


def _context_inputs(
    scheduler: Scheduler, history: History, before: MemoryState, after: MemoryState
) -> ContextInputs:
    return ContextInputs(
        scheduler.is_repeat(before, history.rating, history.day, history.phase) & ~history.is_first,
        np.column_stack(scheduler.blend(before).parts(history.exact_days)),
        np.column_stack(scheduler.blend(after).parts(longer_gap(history.exact_days))),
        after.fsrs6.difficulty,
    )


def last_states(scheduler: Scheduler, histories: Sequence[Sequence[Event]]) -> list[MemoryState | None]:
    """Return what `Scheduler.replay` gives for each card's events, but compute many cards at once."""
    answers = [_answers_since_new(events) for events in histories]
    order = sorted(range(len(answers)), key=lambda card: -len(answers[card]))
    found: list[MemoryState | None] = [None] * len(answers)
    cards, states, step = [card for card in order if answers[card]], None, 0
    while len(cards) >= _FEWEST_FOR_ARRAYS:
        at_ms, day, _, rating, phase = zip(*(answers[card][step] for card in cards), strict=True)
        columns = (np.array(rating), np.array(at_ms), np.array(day), np.array(phase, float))
        states, step = scheduler.after(states, *(column.view(ExactArray) for column in columns)), step + 1
        states = map_numbers(partial(_column, len(cards)), states)
        going_on = sum(len(answers[card]) > step for card in cards)
        leaving = slice(going_on if going_on >= _FEWEST_FOR_ARRAYS else 0, None)
        for card, state in zip(cards[leaving], each_row(take_rows(states, leaving)), strict=False):
            found[card] = state
        cards, states = cards[:going_on], take_rows(states, slice(going_on))
    for card in cards:
        found[card] = scheduler.replay(answers[card][step:], found[card])
    return found


def _column(length: int, numbers: Number) -> ExactArray:
    return np.broadcast_to(numbers, length).view(ExactArray)


def _answers_since_new(events: Sequence[Event]) -> list[Event]:
    answers: list[Event] = []
    for event in events:
        _, _, kind, rating, phase = event
        if kind == _ANSWER and rating:
            if phase == _NEW:
                answers = []
            answers.append(event)
        elif kind == _RESET:
            answers = []
    return answers

"""Replays a whole history with one scheduler, as arrays."""

from typing import TYPE_CHECKING

import numpy as np

from core.vocabulary import SchedulerName
from scheduling.memory.context import priors
from scheduling.memory.curves import Correction, longer_gap
from scheduling.memory.history import Floats, History
from scheduling.memory.maths import map_numbers, put_rows, take_rows
from scheduling.memory.scheduler import MemoryState, Scheduler

if TYPE_CHECKING:
    from scheduling.memory.context.kernel import RunResult


class Replay:
    """Holds the memory state that the card of each row had `before` and `after` that answer.

    A card has no state before its first answer, so there `before` is meaningless.
    """

    def __init__(self, scheduler: Scheduler, history: History) -> None:
        self.scheduler, self.history = scheduler, history
        columns = (history.rating, history.clock_ms, history.day, history.phase)
        as_if_first = scheduler.after(None, *columns)
        self.after: MemoryState = map_numbers(lambda part: np.full(len(history), part, float), as_if_first)
        for rows in history.steps()[1:]:
            states = scheduler.after(take_rows(self.after, rows - 1), *(column[rows] for column in columns))
            put_rows(self.after, rows, states)
        self.before = take_rows(self.after, np.arange(len(history)) - ~history.is_first)

    def predicted(self, correction: Correction | None = None) -> Floats:
        """Return the predicted recall of each row, or NaN for first answers.

        A caller that has run `context` already can pass its correction.
        """
        history, before = self.history, self.before
        if self.scheduler.name == SchedulerName.CONTEXT:
            before = before._replace(correction=correction or self.context().correction)
        return np.where(
            history.is_first, np.nan, self.scheduler.predicted(before, history.clock_ms, history.day)
        )

    def context(self, prior: priors.Prior = priors.SHIPPED, *, keep_features: bool = False) -> "RunResult":
        """Run the context models. The scheduler must have the weights of all bases."""
        from scheduling.memory.context import kernel  # Importing numba takes over a second.

        scheduler, history = self.scheduler, self.history
        is_repeat = (
            scheduler.is_repeat(self.before, history.rating, history.day, history.phase) & ~history.is_first
        )
        columns = (
            is_repeat,
            history.elapsed_days,
            np.column_stack(scheduler.blend(self.before).parts(history.exact_days)),
            np.column_stack(scheduler.blend(self.after).parts(longer_gap(history.exact_days))),
            self.after.fsrs6.difficulty,
        )
        return kernel.run(history, columns, prior, keep_features=keep_features)

"""Adapts the three models that can schedule, and `context-live`, to the `Model` interface.

All four share one fit. The regressions of the context models learn from each answer during prediction.
"""

from dataclasses import replace
from typing import ClassVar, Self

import numpy as np

from core.vocabulary import Rating, SchedulerName
from scheduling.memory.bases import OTHER_BASES
from scheduling.memory.evidence import Evidence
from scheduling.memory.history import Floats, History, Ints
from scheduling.memory.model import Model, Training
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.paths import Walker
from scheduling.memory.replay import Replay, run_context
from scheduling.memory.scheduler import Scheduler


class _OrderlyFsrs6(Fsrs6):
    """FSRS-6 with weights under which a new card does not gain from Again before Easy."""

    @classmethod
    def constrained(cls, w: Floats, history: History) -> Floats:
        model = cls(w := super().constrained(w, history))
        after_failing = model.next_memory(model.first_memory(Rating.AGAIN), Rating.EASY, 0).stability
        w[3] = min(max(w[3], after_failing), cls.weights[3].highest)
        return w


class Scheduling(Model):
    """The only item of `w` is a `Scheduler`."""

    name = title = "FSRS-6"
    scheduler_name: ClassVar[str] = SchedulerName.FSRS_6

    @classmethod
    def fit(cls, training: Training) -> Self:
        if cls is not Scheduling:
            return cls((replace(training.fit(Scheduling).scheduler, name=cls.scheduler_name),))
        fsrs6 = Fsrs6(training.fit(_OrderlyFsrs6).w)
        others = tuple(training.fit(base.model) for base in OTHER_BASES)
        return cls((Scheduler(fsrs6, others, cls.scheduler_name, Evidence.of(training.history)),))

    @property
    def scheduler(self) -> Scheduler:
        scheduler: Scheduler = self.w[0]
        return scheduler

    def predict(self, history: History) -> Floats:
        return Replay(self.scheduler, history).predicted()

    def predict_rows(self, history: History, rows: Ints) -> Floats:
        scheduler = self.scheduler
        return Replay(
            replace(scheduler, others=()) if scheduler.counts_whole_days else scheduler, history, rows
        ).predicted()

    def walker(self, history: History) -> Walker:
        """Return the scheduler as it is once it has taken in this history."""
        if self.scheduler.name != SchedulerName.CONTEXT:
            return Walker(self.scheduler)
        return Walker(
            self.scheduler, run_context(self.scheduler, history, with_live=False).learner["smoothed"]
        )


class SchedulingFsrs7(Scheduling):
    name = title = "FSRS-7"
    scheduler_name = SchedulerName.FSRS_7


class Context(Scheduling):
    name, title = "context", "Context"
    idea = "FSRS-6, FSRS-7 and SBD together, corrected by answer times and by how related cards went."
    scheduler_name = SchedulerName.CONTEXT


class ContextLive(Context):
    name, title = "context-live", "Context live"
    idea = "Like Context, but it also knows how the last reviews went and when a related card was seen."
    at_review_time = True

    def predict(self, history: History) -> Floats:
        return self.predict_rows(history, np.arange(len(history)))

    def predict_rows(self, history: History, rows: Ints) -> Floats:
        return Replay(self.scheduler, history, rows).context().live


SCHEDULING_MODELS = {each.scheduler_name: each for each in (Scheduling, SchedulingFsrs7, Context)}

"""The interface of a memory model. docs/benchmark.md shows how to add one."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar, cast

import numpy as np

from scheduling.memory import fitting
from scheduling.memory.fitting import Recency, Weight
from scheduling.memory.history import Floats, History, Ints
from scheduling.memory.maths import Number

_Model = TypeVar("_Model", bound="Model")
_Memory = TypeVar("_Memory", bound=tuple[Any, ...])

_ROWS_TO_PREDICT, _ROWS_TO_FIT = 200_000, 4000  # At a time. Fitting holds a copy for each weight.


class Clock(Enum):
    """What a model sees of time."""

    LONG = auto()  # Whole study days, and only a card's first answer of each day.
    SHORT = auto()  # Whole study days, and every answer.
    EXACT = auto()  # Fractions of days, and every answer. It is fitted to same-day answers too.

    def seen(self, history: History) -> Ints:
        return np.flatnonzero(history.is_first | (history.elapsed_days > 0) | (self != Clock.LONG))

    def delays(self, history: History) -> Floats:
        return history.exact_days if self == Clock.EXACT else history.elapsed_days.astype(float)

    def training_targets(self, history: History) -> Ints:
        return history.ordered(history.exact_days > 0) if self == Clock.EXACT else history.targets


class Training:
    """The past to which models are fitted. Each is fitted once, so that one can build on another."""

    def __init__(self, history: History, earlier: "Training | None" = None) -> None:
        self.history = history
        self.fitted: dict[type[Model], Model] = {}
        self.earlier_fits = earlier.fitted if earlier else {}  # Of a shorter past: good places to start.

    def fit(self, kind: type[_Model]) -> _Model:
        if kind not in self.fitted:
            self.fitted[kind] = kind.fit(self)
        return cast(_Model, self.fitted[kind])


@dataclass(frozen=True)
class Model:
    """Formulas, with the weights `w`. While it is fitted, each weight is a column of trial values."""

    name: ClassVar[str]
    title: ClassVar[str]
    idea: ClassVar[str]
    weights: ClassVar[Sequence[Weight]] = ()
    clock: ClassVar[Clock] = Clock.LONG
    recency: ClassVar[Recency] = Recency()
    at_review_time: ClassVar[bool] = False  # It uses what happened after the card's last answer.
    network: ClassVar[str] = ""  # The name of its pretrained weights, if it is neural.

    w: Any = ()

    def __post_init__(self) -> None:
        if not len(self.w):
            object.__setattr__(self, "w", tuple(weight.default for weight in self.weights))

    @classmethod
    def features(cls, history: History) -> Any:
        """Whatever `formula` needs that does not depend on the weights."""
        return history

    def formula(self, features: Any) -> Number:
        """Recall before each row, along the last axis. What it gives for first answers is ignored."""
        raise NotImplementedError

    def predict(self, history: History) -> Floats:
        """Recall before each row; NaN on first answers and on those that the model does not see."""
        recall, seen = np.full(len(history), np.nan), self.clock.seen(history)
        for block in history.select(seen).blocks(_ROWS_TO_PREDICT):
            recall[seen[block]] = self.formula(self.features(history.select(seen[block])))
        recall[history.is_first] = np.nan
        return recall

    @classmethod
    def fit(cls, training: Training) -> Self:
        if not cls.weights:
            return cls()
        history = training.history
        history = history.select(cls.clock.seen(history)) if cls.clock == Clock.LONG else history
        targets = cls.clock.training_targets(history)
        emphasis = np.zeros(len(history))
        emphasis[targets] = cls.recency.emphasis(len(targets))
        start = training.earlier_fits.get(cls, cls())
        w = fitting.minimise(cls.objective(history, emphasis), cls.weights, start.w)
        return cls(tuple(round(float(each), 4) for each in cls.tidied(w, history)))

    @classmethod
    def objective(cls, history: History, emphasis: Floats) -> fitting.Objective:
        blocks = [
            fitting.Block(cls.features(history.select(rows)), history.recalled[rows], emphasis[rows])
            for rows in history.blocks(_ROWS_TO_FIT)
            if emphasis[rows].any()
        ]
        return fitting.by_differences(lambda w, features: cls(w).formula(features), blocks)

    @classmethod
    def tidied(cls, w: Floats, history: History) -> Floats:
        """Fitted weights, made to obey rules that bounds cannot express."""
        return w

    def _table(self, rows: int, value: float = np.nan) -> Floats:
        """Room for a number per row, and per trial if there are several."""
        return np.full((*np.shape(self.w)[1:2], rows), value)


class Step(NamedTuple):
    rows: Ints
    rating: Ints
    days: Floats


class CardModel(Model, Generic[_Memory]):
    """A model in which each card has a memory, a named tuple, that each answer updates."""

    def first_memory(self, rating: Number) -> _Memory:
        raise NotImplementedError

    def recall(self, memory: _Memory, days: Number) -> Number:
        raise NotImplementedError

    def updated(self, memory: _Memory, rating: Number, days: Number, recall: Number) -> _Memory:
        raise NotImplementedError

    def next_memory(self, memory: _Memory, rating: int, days: float) -> _Memory:
        return self.updated(memory, rating, days, self.recall(memory, days))

    @classmethod
    def features(cls, history: History) -> list[Step]:
        days = cls.clock.delays(history)
        return [Step(rows, history.rating[rows], days[rows]) for rows in history.steps()]

    def formula(self, steps: list[Step]) -> Floats:
        recall = self._table(sum(len(step.rows) for step in steps))
        memory: Any = self.first_memory(steps[0].rating)
        for rows, rating, days in steps[1:]:
            memory = memory._make(part[..., : len(rows)] if np.ndim(part) else part for part in memory)
            recall[..., rows] = now = self.recall(memory, days)
            memory = self.updated(memory, rating, days, now)
        return recall


class Lookback(NamedTuple):
    """Some rows at one position in their cards' histories, with a column for each earlier answer."""

    rows: Ints
    earlier: Ints
    age_days: Floats


def lookbacks(history: History) -> list[Lookback]:
    """For models that sum over all of a card's past answers."""
    days = np.cumsum(history.elapsed_days).astype(float)
    found = []
    for position, rows in enumerate(history.steps()[1:], start=1):
        earlier = rows[:, None] - np.arange(position, 0, -1)
        found.append(Lookback(rows, earlier, days[rows, None] - days[earlier]))
    return found

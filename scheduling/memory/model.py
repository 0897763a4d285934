"""The interface of a memory model. `srsweb.research` makes it public, and docs/research.md explains it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar, cast

import numpy as np

from scheduling.memory import fitting
from scheduling.memory.fitting import Recency, Weight
from scheduling.memory.history import Floats, History, Ints
from scheduling.memory.maths import Number

_Model = TypeVar("_Model", bound="Model")
_Memory = TypeVar("_Memory", bound=tuple[Any, ...])

# Rows are processed in blocks of these sizes. The blocks for fitting are smaller, because fitting holds a
# copy of the block for each weight.
_ROWS_TO_PREDICT, _ROWS_TO_FIT = 200_000, 4000


class Clock(Enum):
    """Says how a model measures time and which answers it uses."""

    LONG = auto()  # The model counts whole study days, and uses only a card's first answer of each day.
    SHORT = auto()  # The model counts whole study days, and uses every answer.
    # The model counts fractional days and uses every answer. Same-day answers also count in its loss.
    EXACT = auto()

    def seen(self, history: History) -> Ints:
        """Return the rows of the history that a model with this clock uses."""
        return np.flatnonzero(history.is_first | (history.elapsed_days > 0) | (self != Clock.LONG))

    def delays(self, history: History) -> Floats:
        return history.exact_days if self == Clock.EXACT else history.elapsed_days.astype(float)

    def training_targets(self, history: History) -> Ints:
        return history.ordered(history.exact_days > 0) if self == Clock.EXACT else history.targets


class Training:
    """A history on which models are fitted, with a cache of the fitted models.

    Each model is fitted only once, so one model can reuse the fit of another.
    """

    def __init__(
        self, history: History, earlier: "Training | None" = None, last_row: int | None = None
    ) -> None:
        """With `last_row`, only the history up to that answer is used."""
        self._whole, self._last_row = history, last_row
        self.fitted: dict[type[Model], Model] = {}
        # Models fitted on a shorter part of the history are good starting points.
        self.earlier_fits = earlier.fitted if earlier else {}

    @cached_property
    def history(self) -> History:
        return self._whole if self._last_row is None else self._whole.through(self._last_row)

    def free_memory(self) -> None:
        """Drop the copy of the history until a fit needs it again."""
        vars(self).pop("history", None)

    def fit(self, kind: type[_Model]) -> _Model:
        if kind not in self.fitted:
            self.fitted[kind] = kind.fit(self)
        return cast(_Model, self.fitted[kind])


@dataclass(frozen=True)
class Model:
    """The base class of memory models. An instance combines a model's formulas with the weights `w`.

    During fitting, each weight is a column of trial values instead of a single number.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    idea: ClassVar[str] = ""
    weights: ClassVar[Sequence[Weight]] = ()
    clock: ClassVar[Clock] = Clock.LONG
    recency: ClassVar[Recency] = Recency()
    # This is true if the model uses events after the card's last answer, so that it cannot set a due date.
    at_review_time: ClassVar[bool] = False
    needs_text: ClassVar[bool] = False  # If this is true, a history without notes is not scored.
    network: ClassVar[str] = ""  # A neural model sets this to the name of its pretrained weights.

    w: Any = ()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "name" in vars(cls) and "title" not in vars(cls):
            cls.title = cls.name

    def __post_init__(self) -> None:
        if not len(self.w):
            object.__setattr__(self, "w", tuple(weight.default for weight in self.weights))

    @classmethod
    def features(cls, history: History) -> Any:
        """Return the inputs of `formula` that do not depend on the weights."""
        return history

    def formula(self, features: Any) -> Number:
        """Return each row's predicted recall along the last axis. Values for first answers are ignored."""
        raise NotImplementedError

    def predict(self, history: History) -> Floats:
        """Return each row's predicted recall, or NaN for first answers and rows that `clock` omits."""
        recall, seen = np.full(len(history), np.nan), self.clock.seen(history)
        for block in history.select(seen).blocks(_ROWS_TO_PREDICT):
            recall[seen[block]] = self.formula(self.features(history.select(seen[block])))
        recall[history.is_first] = np.nan
        return recall

    def predict_rows(self, history: History, rows: Ints) -> Floats:
        """Return the predictions for these rows. A model can override this to save time and memory."""
        return self.predict(history)[rows]

    @classmethod
    def fit(cls, training: Training) -> Self:
        if not cls.weights:
            return cls()
        history = training.history
        history = history.select(cls.clock.seen(history)) if cls.clock == Clock.LONG else history
        targets = cls.training_targets(history)
        sample_weights = np.zeros(len(history))
        sample_weights[targets] = cls.recency.sample_weights(len(targets))
        start = training.earlier_fits.get(cls, cls())
        w = fitting.minimise(cls.objective(history, sample_weights), cls.weights, start.w)
        return cls(tuple(round(float(each), 4) for each in cls.constrained(w, history)))

    @classmethod
    def training_targets(cls, history: History) -> Ints:
        return cls.clock.training_targets(history)

    @classmethod
    def objective(cls, history: History, sample_weights: Floats) -> fitting.Objective:
        blocks = [
            fitting.Block(cls.features(history.select(rows)), history.recalled[rows], sample_weights[rows])
            for rows in history.blocks(_ROWS_TO_FIT)
            if sample_weights[rows].any()
        ]
        return fitting.finite_difference_objective(lambda w, features: cls(w).formula(features), blocks)

    @classmethod
    def constrained(cls, w: Floats, history: History) -> Floats:
        """Return the fitted weights, adjusted to meet constraints that simple bounds cannot express."""
        return w

    def _table(self, rows: int, value: float = np.nan) -> Floats:
        """Return an array with one value for each row. During fitting it has a first axis for the trials."""
        return np.full((*np.shape(self.w)[1:2], rows), value)


class Step(NamedTuple):
    """The n-th answers of all cards that have at least n answers."""

    rows: Ints
    rating: Ints
    days: Floats


class CardModel(Model, Generic[_Memory]):
    """A model that keeps a memory state for each card, as a named tuple, and updates it at each answer."""

    # A compiled model is fitted many times faster. Its formulas may use only arithmetic, the comparisons
    # <, > and ==, and the functions of `maths`.
    compiled: ClassVar[bool] = False

    def first_memory(self, rating: Number) -> _Memory:
        raise NotImplementedError

    def recall(self, memory: _Memory, days: Number) -> Number:
        raise NotImplementedError

    def updated(self, memory: _Memory, rating: Number, days: Number, recall: Number) -> _Memory:
        raise NotImplementedError

    def next_memory(self, memory: _Memory, rating: int, days: float) -> _Memory:
        return self.updated(memory, rating, days, self.recall(memory, days))

    @classmethod
    def objective(cls, history: History, sample_weights: Floats) -> fitting.Objective:
        if not cls.compiled:
            return super().objective(history, sample_weights)
        from scheduling.memory.compiling.objective import objective  # Only fits need the compiler.

        return objective(cls, history, sample_weights)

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
    """The rows at one position in their cards' histories, together with the answers before them.

    `earlier` and `age_days` have a column for each earlier answer, with its row and its age in days.
    """

    rows: Ints
    earlier: Ints
    age_days: Floats


def lookbacks(history: History) -> list[Lookback]:
    """Return a `Lookback` for each position but the first, for models that sum over a card's past answers."""
    days = np.cumsum(history.elapsed_days).astype(float)
    found = []
    for position, rows in enumerate(history.steps()[1:], start=1):
        earlier = rows[:, None] - np.arange(position, 0, -1)
        found.append(Lookback(rows, earlier, days[rows, None] - days[earlier]))
    return found

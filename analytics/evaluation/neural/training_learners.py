"""The learners on whom weights are pretrained.

Thousands of histories do not fit in memory, so each is loaded when it is needed and only the most recently
used are cached.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial

from scheduling.memory.history import History
from scheduling.memory.simulation.population import simulated_learner

_CACHED_HISTORIES = 512


class TrainingLearners:
    def __init__(self, logs: Sequence[Callable[[], History]], simulated: int, seed: int) -> None:
        self.logs, self.simulated = logs, [partial(simulated_learner, (seed, n)) for n in range(simulated)]
        self._read: Callable[..., History] = lru_cache(_CACHED_HISTORIES)(lambda read: read())

    def __len__(self) -> int:
        return len(self.logs) + len(self.simulated)

    def __iter__(self) -> Iterator[History]:
        return map(self._read, [*self.logs, *self.simulated])

    def drawn(self, number: int) -> History:
        """Return the history for draw number `number`, cycling through all learners.

        Real and simulated learners alternate, so that many simulated learners do not outweigh a few real
        logs.
        """
        groups = [group for group in (self.logs, self.simulated) if group]
        group = groups[number % len(groups)]
        return self._read(group[number // len(groups) % len(group)])

"""The learners on whom weights are pretrained. Thousands do not fit in memory, so they are read on use."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial

from scheduling.memory.history import History
from scheduling.memory.simulation.population import simulated_learner

_KEPT_IN_MEMORY = 512


class Cohort:
    def __init__(self, logs: Sequence[Callable[[], History]], simulated: int, seed: int) -> None:
        self.logs, self.simulated = logs, [partial(simulated_learner, (seed, n)) for n in range(simulated)]
        self._read: Callable[..., History] = lru_cache(_KEPT_IN_MEMORY)(lambda read: read())

    def __len__(self) -> int:
        return len(self.logs) + len(self.simulated)

    def __iter__(self) -> Iterator[History]:
        return map(self._read, [*self.logs, *self.simulated])

    def drawn(self, turn: int) -> History:
        """Each in turn. Logs and simulated learners alternate, so that a few logs are not drowned."""
        groups = [group for group in (self.logs, self.simulated) if group]
        group = groups[turn % len(groups)]
        return self._read(group[turn // len(groups) % len(group)])

from typing import Any, TypeVar

from scheduling.memory.model import CardModel

_Memory = TypeVar("_Memory", bound=tuple[Any, ...])


class CurveModel(CardModel[_Memory]):
    """A card model that can be a base of the context models."""

    def curve(self, memory: _Memory) -> Any:
        """Return the card's forgetting curve, as a named tuple with the method `recall(days)`.

        That method may use only arithmetic operators, because it also builds the SQL for recall.
        """
        raise NotImplementedError

    def assumed_memory(self, stability: float, difficulty: float) -> _Memory:
        """Return a state for a card without a history. `difficulty` is that of FSRS-6."""
        raise NotImplementedError

    def memory_like(self, days: float, difficulty: float) -> _Memory:
        """Return the `assumed_memory` whose recall falls to 90% after `days`."""
        low, high = 1e-4, 36_500.0
        for _ in range(24):
            memory = self.assumed_memory(middle := (low * high) ** 0.5, difficulty)
            low, high = (middle, high) if self.recall(memory, days) < 0.9 else (low, middle)
        return memory

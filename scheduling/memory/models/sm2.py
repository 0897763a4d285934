from typing import NamedTuple

import numpy as np

from scheduling.memory.maths import Number, by_rating, clip, maximum, where
from scheduling.memory.model import CardModel


class Memory(NamedTuple):
    interval: Number
    ease: Number
    streak: Number


class Sm2(CardModel[Memory]):
    name, title = "sm2", "SM-2"
    idea = "SuperMemo’s rule of 1987, taken to mean 90% on the due date."

    def first_memory(self, rating: Number) -> Memory:
        return self.updated(Memory(1.0, 2.5, 0), rating, 0, 1)

    def recall(self, memory: Memory, days: Number) -> Number:
        return 0.9 ** (days / memory.interval)

    def updated(self, memory: Memory, rating: Number, days: Number, recall: Number) -> Memory:
        interval, ease, streak = memory
        streak = where(rating == 1, 0, streak + 1)
        interval = where(streak <= 1, 1, where(streak == 2, 6, interval * ease))
        ease = maximum(1.3, ease + by_rating(rating, -0.32, -0.14, 0, 0.1))
        return Memory(clip(np.round(interval + 0.01), 1, 36_500), ease, streak)

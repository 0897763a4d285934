from typing import NamedTuple

from scheduling.memory.maths import Number, by_rating, clip, maximum, minimum, where
from scheduling.memory.model import CardModel

_EASY_BONUS, _HARD_FACTOR = 1.3, 1.2


class Memory(NamedTuple):
    interval: Number
    ease: Number


class AnkiSm2(CardModel[Memory]):
    name, title = "anki-sm2", "Anki SM-2"
    idea = "Anki’s older method with its standard settings, taken to mean 90% on the due date."

    def first_memory(self, rating: Number) -> Memory:
        return Memory(by_rating(rating, 1.0, 1.0, 1.0, 4.0), 2.5)

    def recall(self, memory: Memory, days: Number) -> Number:
        return 0.9 ** (days / memory.interval)

    def updated(self, memory: Memory, rating: Number, days: Number, recall: Number) -> Memory:
        interval, ease = memory
        grown = maximum(days * ease, interval)
        early = by_rating(
            rating, 0, maximum(days, interval / 2) * _HARD_FACTOR, grown, grown * (_EASY_BONUS + 1) / 2
        )
        due = by_rating(
            rating, 0, interval * _HARD_FACTOR, (interval + days) / 2 * ease, days * ease * _EASY_BONUS
        )
        interval = where(days < interval, early, due)
        return Memory(
            where(interval < 1, 0.99 + 0.01 * interval, minimum(interval, 36_500)),
            clip(ease + by_rating(rating, -0.2, -0.15, 0, 0.15), 1.3, 5.5),
        )

"""An example of a memory model. Score it with

srsweb benchmark LOGS --model-file half_life.py --models avg,fsrs-6
"""

from typing import NamedTuple

from srsweb.research import CardModel, Number, Weight, clip, where


class Memory(NamedTuple):
    half_life: Number  # This is the number of days until recall falls to a half.


class HalfLife(CardModel[Memory]):
    name = "half-life"
    idea = "A pass lengthens the half-life by a multiple of the time waited, and a lapse shortens it."
    # Each weight has a default, a lower bound and an upper bound. They are fitted to each learner.
    weights = [
        Weight(10.0, 0.1, 1000, log_scale=True),  # The half-life of a new card that was rated Again.
        Weight(30.0, 0.1, 1000, log_scale=True),  # The half-life of any other new card.
        Weight(15.0, 0.1, 1000, log_scale=True),  # The days of half-life that each day waited adds.
        Weight(0.5, 0.01, 1),  # The share of the half-life that a lapse leaves.
    ]

    def first_memory(self, rating: Number) -> Memory:
        return Memory(where(rating == 1, self.w[0], self.w[1]))

    def recall(self, memory: Memory, days: Number) -> Number:
        return 2 ** (-days / memory.half_life)

    def updated(self, memory: Memory, rating: Number, days: Number, recall: Number) -> Memory:
        after_pass, after_lapse = memory.half_life + self.w[2] * days, self.w[3] * memory.half_life
        return Memory(clip(where(rating > 1, after_pass, after_lapse), 1, 36_500))

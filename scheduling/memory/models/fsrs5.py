from collections.abc import Sequence
from typing import ClassVar

from scheduling.memory.fitting import Weight
from scheduling.memory.maths import Number, exp, minimum, where
from scheduling.memory.model import Clock
from scheduling.memory.models.fsrs import Fsrs, Memory, first_stabilities


class Fsrs5(Fsrs):
    name, title = "fsrs-5", "FSRS-5"
    idea = "FSRS-4.5, with answers on the same day counted too."
    clock = Clock.SHORT
    weights: ClassVar[Sequence[Weight]] = (
        *first_stabilities(0.40255, 1.18385, 3.173, 15.69105, lowest=0.01),
        # w4 to w7 control difficulty.
        Weight(7.1949, 1, 10, 0.55),
        Weight(0.5345, 0.001, 4, 0.28),
        Weight(1.4604, 0.001, 4, 0.67),
        Weight(0.0046, 0.001, 0.75, 0.12),
        # w8 to w10 control how stability grows after a pass.
        Weight(1.54575, 0, 4.5, 0.4),
        Weight(0.1192, 0, 0.8, 0.18),
        Weight(1.01925, 0.001, 3.5, 0.34),
        # w11 to w14 give the stability after a lapse.
        Weight(1.9395, 0.001, 5, 0.27),
        Weight(0.11, 0.001, 0.25, 0.08),
        Weight(0.29605, 0.001, 0.9, 0.14),
        Weight(2.2698, 0, 4, 0.57),
        # w15 and w16 scale the growth for Hard and Easy, relative to Good.
        Weight(0.2315, 0, 1, 0.25),
        Weight(2.9898, 1, 6, 1.03),
        # w17 and w18 control the effect of same-day answers.
        Weight(0.51655, 0, 2, 0.27),
        Weight(0.6621, 0, 2, 0.39),
    )

    def first_difficulty(self, rating: Number) -> Number:
        return self.w[4] - exp(self.w[5] * (rating - 1)) + 1

    def next_difficulty(self, difficulty: Number, rating: Number) -> Number:
        w = self.w
        stepped = difficulty - w[6] * (rating - 3) * (10 - difficulty) / 9
        return w[7] * self.first_difficulty(4) + (1 - w[7]) * stepped

    def next_stability(self, memory: Memory, rating: Number, days: Number, recall: Number) -> Number:
        same_day = memory.stability * self.same_day_change(memory, rating)
        return where(days < 1, same_day, super().next_stability(memory, rating, days, recall))

    def after_lapse(self, memory: Memory, recall: Number) -> Number:
        return minimum(super().after_lapse(memory, recall), memory.stability * exp(-self.w[17] * self.w[18]))

    def same_day_change(self, memory: Memory, rating: Number) -> Number:
        return exp(self.w[17] * (rating - 3 + self.w[18]))

from scheduling.memory.fitting import Weight
from scheduling.memory.maths import Number, clip, exp, where
from scheduling.memory.model import CardModel
from scheduling.memory.models.fsrs import Memory, bounded

_DEFAULTS_AND_BOUNDS = (
    # w0 and w1 give the first stability.
    *((0.9605, 0.1, 10), (1.7234, 0.1, 5)),
    # w2 to w5 control difficulty.
    *((4.8527, 1, 10), (-1.1917, -5, -0.1), (-1.2956, -5, -0.1), (0.0573, 0.05, 0.5)),
    # w6 to w8 control how stability grows after a pass.
    *((1.7352, 0, 2), (-0.1673, -0.8, -0.15), (1.065, 0.01, 1.5)),
    # w9 to w12 give the stability after a lapse.
    *((1.8907, 0.5, 5), (-0.3832, -2, -0.01), (0.5867, 0.01, 0.9), (1.0721, 0.01, 2)),
)


class FsrsV3(CardModel[Memory]):
    name, title = "fsrs-v3", "FSRS v3"
    idea = "Follows how long each memory lasts and how hard each card is."
    weights = tuple(Weight(w, low, high, (high - low) / 4) for w, low, high in _DEFAULTS_AND_BOUNDS)

    def first_memory(self, rating: Number) -> Memory:
        w = self.w
        return bounded(w[0] + w[1] * (rating - 1), w[2] + w[3] * (rating - 3))

    def recall(self, memory: Memory, days: Number) -> Number:
        return 0.9 ** (days / memory.stability)

    def updated(self, memory: Memory, rating: Number, days: Number, recall: Number) -> Memory:
        w, s = self.w, memory.stability
        d = clip(w[5] * w[2] + (1 - w[5]) * (memory.difficulty + w[4] * (rating - 3)), 1, 10)
        after_pass = s * (1 + exp(w[6]) * (11 - d) * s ** w[7] * (exp(w[8] * (1 - recall)) - 1))
        after_lapse = w[9] * d ** w[10] * s ** w[11] * exp(w[12] * (1 - recall))
        return bounded(where(rating > 1, after_pass, after_lapse), d)

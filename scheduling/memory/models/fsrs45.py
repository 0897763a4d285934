from scheduling.memory.fitting import Weight
from scheduling.memory.maths import Number, minimum
from scheduling.memory.models.fsrs import Fsrs, Memory, first_stabilities


class Fsrs45(Fsrs):
    name, title = "fsrs-4.5", "FSRS-4.5"
    idea = "Like FSRS v4, but old memories fade more slowly."
    # No prior spreads (the fourth argument) were published for this version, so it uses those of FSRS-5.
    weights = (
        *first_stabilities(0.4872, 1.4003, 3.7145, 13.8206, lowest=0.01),
        # w4 to w7 control difficulty.
        Weight(5.1618, 0, 10, 0.55),
        Weight(1.2298, 0.01, 5, 0.28),
        Weight(0.8975, 0.01, 5, 0.67),
        Weight(0.031, 0, 0.8, 0.12),
        # w8 to w10 control how stability grows after a pass.
        Weight(1.6474, 0, 6, 0.4),
        Weight(0.1367, 0, 0.8, 0.18),
        Weight(1.0461, 0.01, 5, 0.34),
        # w11 to w14 give the stability after a lapse.
        Weight(2.1072, 0.2, 6, 0.27),
        Weight(0.0793, 0.01, 0.4, 0.08),
        Weight(0.3246, 0.01, 0.9, 0.14),
        Weight(1.587, 0.01, 4, 0.57),
        # w15 and w16 scale the growth for Hard and Easy, relative to Good.
        Weight(0.2272, 0, 1, 0.25),
        Weight(2.8755, 1, 10, 1.03),
    )

    def after_lapse(self, memory: Memory, recall: Number) -> Number:
        return minimum(super().after_lapse(memory, recall), memory.stability)

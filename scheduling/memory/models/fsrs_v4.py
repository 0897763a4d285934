from scheduling.memory.fitting import Weight
from scheduling.memory.models.fsrs import Fsrs, first_stabilities


class FsrsV4(Fsrs):
    name, title = "fsrs-v4", "FSRS v4"
    idea = "Like FSRS v3, but the first button pressed matters more, and forgetting slows down."
    decay = 1.0
    # No prior spreads (the fourth argument) were published for this version, so it uses those of FSRS-5.
    weights = (
        *first_stabilities(0.4, 0.9, 2.3, 10.9, lowest=0.01),
        # w4 to w7 control difficulty.
        Weight(4.93, 1, 10, 0.55),
        Weight(0.94, 0.1, 5, 0.28),
        Weight(0.86, 0.1, 5, 0.67),
        Weight(0.01, 0, 0.5, 0.12),
        # w8 to w10 control how stability grows after a pass.
        Weight(1.49, 0, 3, 0.4),
        Weight(0.14, 0.1, 0.8, 0.18),
        Weight(0.94, 0.01, 2.5, 0.34),
        # w11 to w14 give the stability after a lapse.
        Weight(2.18, 0.5, 5, 0.27),
        Weight(0.05, 0.01, 0.2, 0.08),
        Weight(0.34, 0.01, 0.9, 0.14),
        Weight(1.26, 0.01, 2, 0.57),
        # w15 and w16 scale the growth for Hard and Easy, relative to Good.
        Weight(0.29, 0, 1, 0.25),
        Weight(2.61, 1, 4, 1.03),
    )

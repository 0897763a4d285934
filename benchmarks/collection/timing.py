import time
from collections.abc import Callable, Sequence

import numpy as np

Timed = Callable[[], float]  # A `Timed` function runs an operation once and returns the seconds that it took.


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def in_turns(rounds: int, *works: Timed) -> list[Sequence[float]]:
    """Run the functions in turn for `rounds` rounds, and return each function's times.

    An extra first round warms up and is not counted. Alternating spreads the machine's timing noise evenly
    over the functions.
    """
    return list(zip(*[[work() for work in works] for _ in range(rounds + 1)][1:], strict=True))


def p95(times: Sequence[float]) -> float:
    return float(np.quantile(times, 0.95))

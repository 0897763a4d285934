import time
from collections.abc import Callable, Sequence

import numpy as np

Timed = Callable[[], float]  # Does something once, and says how many seconds that took.


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def in_turns(rounds: int, *works: Timed) -> list[Sequence[float]]:
    """Each one's times, after a round to warm up. Taking turns spreads the machine's noise over all."""
    return list(zip(*[[work() for work in works] for _ in range(rounds + 1)][1:], strict=True))


def p95(times: Sequence[float]) -> float:
    return float(np.quantile(times, 0.95))

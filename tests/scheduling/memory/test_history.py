import numpy as np
import pytest

from scheduling.memory.history import History


@pytest.mark.parametrize(("rows", "first_ms"), [(0, 0), (1, 5), (500, -20), (512, 17 * 10**11), (500, 2**54)])
def test_answers_at_one_instant_keep_the_order_of_their_rows(rows, first_ms):
    random = np.random.default_rng(1)
    at_ms = first_ms + random.integers(0, 40, rows)
    history = History.of(card=random.integers(0, 50, rows), at_ms=at_ms, day=0, rating=3, phase=2)
    assert history.in_time_order.tolist() == sorted(range(rows), key=lambda row: history.at_ms[row])

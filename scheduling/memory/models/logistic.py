import numpy as np

from core.basics.days import DAY_MS
from scheduling.memory.fitting import Recency, Weight
from scheduling.memory.history import Floats, History
from scheduling.memory.maths import Number, sigmoid, weighted_sum
from scheduling.memory.model import Clock, Model

# fmt: off
_MEANS = (
    -0.9012, -0.6941, -0.6258, -0.4678, 0.3926, 0.1316, 0.3508, -0.3259, -0.2125, -0.1402,
    1.2775, 0.0669, 0.3914, 0.5828, 0.9292, 1.1583, 1.4103, 0.9388, 0.9164, 0.9797,
    -0.6411, 0.4951, 0.1038, -0.1564, 0.4332, 0.3287, 0.3429, 0.4068, -0.1779, -0.0585,
    -0.1062, -0.3521, -0.1613, -0.1758,
)
_SCALES = (
    0.2869, 0.2811, 0.2910, 0.2166, 0.1740, 0.1612, 0.1428, 0.1352, 0.1284, 0.0331,
    0.4013, 0.2065, 0.2022, 0.1670, 0.2454, 0.2954, 0.2896, 0.3473, 0.5685, 0.2795,
    0.1298, 0.0467, 0.1200, 0.1317, 0.0785, 0.1190, 0.0854, 0.1634, 0.1892, 0.1052,
    0.0750, 0.1913, 0.1372, 0.0783,
)
# fmt: on


class Logistic(Model):
    name, title = "logistic", "Logistic regression"
    idea = "Adds up 34 facts about a card’s past, such as how often and when it was reviewed."
    weights = tuple(Weight(mean, spread=scale) for mean, scale in zip(_MEANS, _SCALES, strict=True))
    clock = Clock.EXACT
    recency = Recency(0.3, 3.0, 4)

    @classmethod
    def features(cls, history: History) -> Floats:
        rows, passed = np.arange(len(history)), history.recalled
        last, first = np.maximum(rows - 1, history.first_row), history.first_row
        last_again = np.maximum.accumulate(np.where(history.is_first | ~passed, rows, 0))[last]
        later_day = history.elapsed_days > 0
        same_day = ~later_day & ~history.is_first
        same_day_fails, same_day_passes, lapses, passes = (
            history.count_before(when & how) for when in (same_day, later_day) for how in (~passed, passed)
        )
        last_was, first_was = ([history.rating[row] == each for each in (2, 3, 4)] for row in (last, first))
        new, ln = history.position == 1, np.log1p

        def since(row: Number) -> Floats:
            return _log_days((history.clock_ms[last] - history.clock_ms[row]) / DAY_MS)

        by_delay = [1, *last_was, new & last_was[0], new & (history.rating[last] > 2)]
        by_delay += [ln(same_day_fails), ln(passes * later_day), ln(lapses * later_day), ln(same_day_passes)]
        if_first_passed = [
            ln(same_day_fails),
            ln(lapses),
            ln(1 + same_day_fails + same_day_passes),
            ln(lapses + passes),
        ]
        columns = [
            *(_log_days(history.exact_days) * each for each in by_delay),
            *(np.ones(len(history)), *last_was, *first_was, *(new & each for each in first_was)),
            *(ln(same_day_fails), ln(passes * later_day), _log_days(history.exact_days[last])),
            *(ln(lapses), ln(passes), ln(same_day_passes * same_day)),
            *(history.count_before(passed) > 0, since(last_again), same_day, since(first)),
            *(passed[first] * each for each in if_first_passed),
        ]
        return np.array(columns, float)

    def formula(self, features: Floats) -> Number:
        return sigmoid(weighted_sum(self.w, features))


def _log_days(days: Floats) -> Floats:
    return np.asarray((np.log(days + 1e-5) + 1.3) / 5)

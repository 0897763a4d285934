"""The priors of each learner's coefficients. `python -m benchmarks.context` fits and prints the means.

The means were fitted on five public review logs: from IllDepence/kanjiplot (WTFPL),
kedarmhaswade/my-anki-decks (MIT), geovannewashington/dot-files (MIT), open-spaced-repetition/py-fsrs (MIT)
and niplav/site (CC BY 4.0).
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Self

import numpy as np

from scheduling.memory.bases import BASES
from scheduling.memory.history import Floats


class Feature(NamedTuple):
    """A feature, with the prior mean of its coefficient in the `context-live` and `context` models."""

    group: str
    name: str
    live_mean: float
    context_mean: float = 0.0


# The first features are those of the forgetting curve itself. They are computed at review time, because the
# log odds of the bases change with the time since the last answer.
CURVE_FEATURE_COUNT = 2 + len(BASES)
MIX = "the learned mix"  # The means of this group are 0, so every learner starts with an equal mix.
RELATED_FEATURE_COUNT = 4  # The last four describe other cards.
CONTEXT = (
    Feature("calibration", "constant", 0.08, 0.07),
    Feature("calibration", "the mean log odds of the bases", -0.1, -0.08),
    *(Feature(MIX, f"{base.name} minus that mean", 0) for base in BASES),
    Feature("answer times", "slowness of the last pass", -0.13, -0.12),
    Feature("answer times", "the card's slowness", -0.08, -0.08),
    Feature("the card's past", "share of Hard", -0.01, 0.01),
    Feature("the card's past", "share of Easy", 0.12, 0.16),
    Feature("the card's past", "the last answer was Again", -0.15, -0.19),
    Feature("the card's past", "began that day with Again", 0.11, 0.04),
    Feature("the card's past", "log of the last delay", -0.18, -0.18),
    Feature("the card's past", "answered only on its first day", -0.22, -0.22),
    Feature("the card's past", "share of Again", -0.21, -0.01),
    Feature("the card's past", "the last answer was Hard", -0.15, -0.14),
    Feature("the card's past", "log of the answers on that day", -0.13, -0.11),
    Feature("the card's past", "log of the reviews so far", 0.25, 0.22),
    Feature("the card's past", "log odds at the last review", 0, 0.02),
    Feature("the card's past", "difficulty", -0.17, -0.28),
    Feature("siblings", "the note's residuals", -0.12, -0.11),
    Feature("siblings", "the note's share of Again, less the card's", -0.25, -0.25),
    Feature("neighbours", "the near cluster's residuals", -0.12, 0.08),
    Feature("neighbours", "the wide cluster's residuals", -0.09, 0.11),
)
LIVE = (
    *CONTEXT,
    Feature("the last outcomes", "of about 2 answers", 0.04),
    Feature("the last outcomes", "of about 5 answers", 0),
    Feature("the last outcomes", "of about 20 answers", -0.02),
    Feature("the last outcomes", "of the last hour", 0.18),
    Feature("the last outcomes", "of the last week", 0.21),
    Feature("time of day", "residuals at this time of day", 0.32),
    Feature("a sibling just seen", "since the card's last answer", 0.19),
    Feature("a sibling just seen", "how much more recently", 0.63),
    Feature("neighbours since", "the near cluster's residuals", 0.18),
    Feature("neighbours since", "the wide cluster's residuals", 0.24),
    Feature("neighbours since", "the near cluster's last week", 0.18),
    Feature("neighbours since", "the wide cluster's last week", 0.07),
)


class Prior(NamedTuple):
    """The prior means and variances of the coefficients of each context model."""

    context: tuple[Floats, Floats]
    live: tuple[Floats, Floats]

    @classmethod
    def of(cls, context: Sequence[float], live: Sequence[float], without: Collection[str] = ()) -> Self:
        """Return a prior with the given means.

        The feature groups in `without` get a mean and a variance of 0, so their coefficients stay at 0.
        """
        used = np.array([feature.group not in without for feature in LIVE])
        count = len(CONTEXT)
        variance = used * np.array(
            [0.1, 0.03]
            + [0.1] * len(BASES)
            + [0.03] * (count - CURVE_FEATURE_COUNT)
            + [0.06] * (len(LIVE) - count)
        )
        return cls((used[:count] * np.array(context), variance[:count]), (used * np.array(live), variance))


SHIPPED = Prior.of([each.context_mean for each in CONTEXT], [each.live_mean for each in LIVE])

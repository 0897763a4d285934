"""Where each learner's coefficients start. `python -m benchmarks.context` fits and prints the means.

They were fitted on five public review logs: from IllDepence/kanjiplot (WTFPL), kedarmhaswade/my-anki-decks
(MIT), geovannewashington/dot-files (MIT), open-spaced-repetition/py-fsrs (MIT) and niplav/site (CC BY 4.0).
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Self

import numpy as np

from scheduling.memory.history import Floats


class Feature(NamedTuple):
    group: str
    name: str
    in_live: float
    in_context: float = 0.0


OF_THE_CURVE = 3  # The first features, which change with the time since the last answer.
CONTEXT = (
    Feature("calibration", "constant", 0.1, 0.07),
    Feature("calibration", "FSRS's log odds", -0.09, -0.03),
    Feature("calibration", "FSRS-7 less FSRS-6", 0.47, 0.57),
    Feature("answer times", "slowness of the last pass", -0.14, -0.13),
    Feature("answer times", "the card's slowness", -0.07, -0.07),
    Feature("the card's past", "share of Hard", -0.09, -0.08),
    Feature("the card's past", "share of Easy", 0.11, 0.2),
    Feature("the card's past", "left on Again", -0.22, -0.29),
    Feature("the card's past", "began that day with Again", 0.13, 0.15),
    Feature("the card's past", "log of the last delay", -0.11, -0.12),
    Feature("the card's past", "never yet kept overnight", -0.38, -0.32),
    Feature("siblings", "the note's surprises", -0.12, -0.06),
    Feature("siblings", "the note's share of Again", -0.33, -0.21),
    Feature("neighbours", "the near circle's surprises", -0.1, 0.1),
    Feature("neighbours", "the wide circle's surprises", -0.08, 0.14),
)
LIVE = (
    *CONTEXT,
    Feature("the last outcomes", "of about 2 answers", 0.04),
    Feature("the last outcomes", "of about 5 answers", 0),
    Feature("the last outcomes", "of about 20 answers", -0.02),
    Feature("the last outcomes", "of the last hour", 0.18),
    Feature("the last outcomes", "of the last week", 0.22),
    Feature("time of day", "surprises at this time of day", 0.32),
    Feature("a sibling just seen", "since the card was", 0.22),
    Feature("a sibling just seen", "how much more recently", 0.62),
    Feature("neighbours since", "the near circle's surprises", 0.17),
    Feature("neighbours since", "the wide circle's surprises", 0.28),
    Feature("neighbours since", "the near circle's last week", 0.15),
    Feature("neighbours since", "the wide circle's last week", 0.06),
)


class Prior(NamedTuple):
    """The means and the variances of each layer."""

    context: tuple[Floats, Floats]
    live: tuple[Floats, Floats]

    @classmethod
    def of(cls, context: Sequence[float], live: Sequence[float], without: Collection[str] = ()) -> Self:
        """The groups that it is `without` stay at zero."""
        used = np.array([feature.group not in without for feature in LIVE])
        count = len(CONTEXT)
        variance = used * np.array(
            [0.1, 0.03, 0.1] + [0.03] * (count - OF_THE_CURVE) + [0.06] * (len(LIVE) - count)
        )
        return cls((used[:count] * np.array(context), variance[:count]), (used * np.array(live), variance))


SHIPPED = Prior.of([each.in_context for each in CONTEXT], [each.in_live for each in LIVE])

"""The state of the context models, as NumPy records.

The records are stored as raw bytes. See `RECORDS_VERSION`.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from scheduling.memory.bases import BASES
from scheduling.memory.context import priors, regression, running_average
from scheduling.memory.curves import CORRECTION_SIZE

CLUSTER_SIZES = (16, 64)

_CONTEXT, _LIVE = len(priors.CONTEXT), len(priors.LIVE)
_AVERAGE = ("<f8", running_average.SIZE)

LEARNER = np.dtype(
    [
        ("context", "<f8", (_CONTEXT + 1, _CONTEXT)),
        ("smoothed", "<f8", _CONTEXT),  # This follows the mean of `context` slowly, and sets corrections.
        ("live", "<f8", (_LIVE + 1, _LIVE)),
        # There is one average for each kind of answer: first, same-day or later, and failed or passed.
        ("answer_times", "<f8", (6, running_average.SIZE)),
        ("recent_answers", "<f8", (3, running_average.SIZE)),
        ("time_of_day", "<f8", (8, running_average.SIZE)),
        *((name, *_AVERAGE) for name in ("last_hour", "last_week")),
    ]
)
CARD = np.dtype(
    [
        # The features keep the values that they had at the card's last answer.
        ("features", "<f8", _CONTEXT - priors.CURVE_FEATURE_COUNT),
        ("correction", "<f8", CORRECTION_SIZE),
        *((name, *_AVERAGE) for name in ("slowness", "hard", "easy", "failures")),
        *((name, "<f8") for name in ("answered", "lapsed", "waited_days", "review_log_odds")),
        *((name, "<f8") for name in ("reviews", "answers_that_day")),
        ("clusters", "<i8", len(CLUSTER_SIZES)),
    ]
)
NOTE = np.dtype([("residual", *_AVERAGE), ("failures", *_AVERAGE), ("answered", "<f8")])
# A cluster is a group of cards that were created and learned at about the same time. A new card joins the
# cluster of the already studied card with the nearest id.
CLUSTER = np.dtype([("residual", *_AVERAGE), ("recent_residual", *_AVERAGE), ("members", "<i8")])


class CardContext(NamedTuple):
    """The records that one card's prediction uses. `near` and `wide` are its small and large cluster."""

    learner: Any
    card: Any
    note: Any
    near: Any
    wide: Any


class ContextInputs(NamedTuple):
    """The fields of `formulas.ReviewMoment` that a scheduler computes, with a row for each answer."""

    is_repeat: Any
    odds: Any
    odds_after: Any
    difficulty: Any

    @classmethod
    def blank(cls, rows: int) -> Self:
        return cls(
            np.zeros(rows, bool), np.zeros((rows, len(BASES))), np.zeros((rows, len(BASES))), np.zeros(rows)
        )


def new_learner(prior: priors.Prior = priors.SHIPPED) -> Any:
    learner = np.zeros(1, LEARNER)[0]
    learner["context"] = regression.new_posterior(*prior.context)
    learner["smoothed"] = prior.context[0]
    learner["live"] = regression.new_posterior(*prior.live)
    return learner


def nearest(card: int, before: int | None, after: int | None) -> int | None:
    """Return whichever of the ids `before` and `after` is closer to `card`, or None if both are None."""
    return min(
        (each for each in (before, after) if each is not None), key=lambda pk: abs(pk - card), default=None
    )

"""What the context models remember, as NumPy records. They are stored as their bytes, so a change of
layout or of meaning must raise `VERSION`; whatever was stored under another is then built again."""

from typing import Any, NamedTuple

import numpy as np

from scheduling.memory.context import layer, priors, tally

VERSION = 1
CLUSTER_SIZES = (16, 64)

_CONTEXT, _LIVE = len(priors.CONTEXT), len(priors.LIVE)
_TALLY = ("<f8", tally.SIZE)

LEARNER = np.dtype(
    [
        ("context", "<f8", (_CONTEXT + 1, _CONTEXT)),
        ("live", "<f8", (_LIVE + 1, _LIVE)),
        ("paces", "<f8", (6, tally.SIZE)),  # The usual answer time, for each kind of answer.
        ("runs", "<f8", (3, tally.SIZE)),
        ("hours", "<f8", (8, tally.SIZE)),
        *((name, *_TALLY) for name in ("sitting", "week")),
    ]
)
CARD = np.dtype(
    [
        ("features", "<f8", _CONTEXT - priors.OF_THE_CURVE),  # As they were when it was last answered.
        ("correction", "<f8", 3),
        *((name, *_TALLY) for name in ("slowness", "hard", "easy")),
        *((name, "<f8") for name in ("answered", "lapsed", "waited_days")),
        ("clusters", "<i8", len(CLUSTER_SIZES)),
    ]
)
NOTE = np.dtype([("surprise", *_TALLY), ("failures", *_TALLY), ("answered", "<f8")])
# Cards that were created and learned alongside each other: each joins the circle of its nearest id.
CLUSTER = np.dtype([("surprise", *_TALLY), ("lately", *_TALLY), ("members", "<i8")])


class CardContext(NamedTuple):
    """The records that bear on one card."""

    learner: Any
    card: Any
    note: Any
    near: Any
    wide: Any


def new_learner(prior: priors.Prior = priors.SHIPPED) -> Any:
    learner = np.zeros(1, LEARNER)[0]
    learner["context"] = layer.new_layer(*prior.context)
    learner["live"] = layer.new_layer(*prior.live)
    return learner


def nearest(card: int, before: int | None, after: int | None) -> int | None:
    """Of the ids on either side of a card's."""
    return min(
        (each for each in (before, after) if each is not None), key=lambda pk: abs(pk - card), default=None
    )

"""A running average that forgets: three floats: a sum, its weight and the time of the last entry."""

from math import exp, inf
from typing import NamedTuple

from scheduling.memory.history import Floats

SIZE = 3


class Span(NamedTuple):
    doubt: float  # The weight of an imagined entry of zero, which keeps a few entries from saying much.
    kept: float = 1.0  # What each new entry leaves of the earlier ones.
    days: float = inf  # Entries also fade by a factor of e in this time.


def add(tally: Floats, span: Span, now: float, value: float, weight: float) -> None:
    kept = span.kept * _left(tally, span, now)
    tally[0], tally[1], tally[2] = tally[0] * kept + value, tally[1] * kept + weight, now


def mean(tally: Floats, span: Span, now: float) -> float:
    left = _left(tally, span, now)
    return float(tally[0] * left / (tally[1] * left + span.doubt))


def total(tally: Floats, span: Span, now: float) -> tuple[float, float]:
    left = _left(tally, span, now)
    return float(tally[0] * left), float(tally[1] * left)


def _left(tally: Floats, span: Span, now: float) -> float:
    return exp(-max(0.0, now - tally[2]) / span.days)

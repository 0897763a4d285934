"""Anki's review log, whether it comes in a collection or as a dump of the table."""

from collections.abc import Iterable
from typing import NamedTuple

from collection.formats.anki import values
from collection.formats.records import ReviewRecord
from collection.formats.warnings import Warnings
from core.days import DAY_S
from core.vocabulary import Phase, ReviewKind

LEARNING, REVIEW, RELEARNING, FILTERED, MANUAL, RESCHEDULED = range(6)
_PHASES = {LEARNING: Phase.LEARNING, RELEARNING: Phase.RELEARNING}
_MAX_INT = 2**31 - 1


class RevlogRow(NamedTuple):
    id: int
    ease: int
    ivl: int
    last_ivl: int
    factor: int
    time: int
    type: int


def read_history(rows: Iterable[RevlogRow], *, three_button: bool, warnings: Warnings) -> list[ReviewRecord]:
    """One card's rows, oldest first."""
    history = []
    in_learning_run = False
    for row in rows:
        at_ms, ease, ivl, last_ivl, factor, time, row_type = row
        if not (0 < at_ms < values.LAST_MS and 0 <= ease <= 4 and 0 <= row_type <= RESCHEDULED):
            warnings.count("Log rows left out for an impossible time, button or type", f"id {at_ms}")
            continue
        kind, phase, rating = _kind(ease, factor, row_type), None, None
        if kind == ReviewKind.ANSWER:
            # Old versions logged no resets, so any new run of learning rows begins afresh.
            starts = row_type == LEARNING and not in_learning_run
            phase = Phase.NEW if starts else _PHASES.get(row_type, Phase.REVIEW)
            in_learning_run = row_type == LEARNING
            rating = ease + (three_button and row_type in _PHASES and ease in (2, 3))  # Steps had no Hard.
        elif kind == ReviewKind.PRACTICE:
            rating = ease
        elif kind == ReviewKind.RESET:
            in_learning_run = False
        history.append(
            ReviewRecord(
                at_ms,
                kind,
                rating,
                min(max(time, 0), _MAX_INT),
                phase,
                _seconds(last_ivl),
                _seconds(ivl),
                row_type == FILTERED,
                min(max(factor, 0), _MAX_INT),
            )
        )
    return history


def _kind(ease: int, factor: int, row_type: int) -> ReviewKind:
    if row_type == RESCHEDULED:
        return ReviewKind.RESCHEDULE
    if row_type == MANUAL or ease == 0:
        return ReviewKind.RESET if row_type == MANUAL and factor == 0 else ReviewKind.SET_DUE
    return ReviewKind.PRACTICE if row_type == FILTERED and factor == 0 else ReviewKind.ANSWER


def _seconds(interval: int) -> int:
    """Anki's sign picks the unit: days if positive, seconds if negative."""
    return min(interval, values.LAST_DAY) * DAY_S if interval > 0 else min(-interval, _MAX_INT)

"""Converts rows of Anki's review log, which come from a collection or from a dump of the `revlog` table."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from collection.formats.anki import values
from collection.formats.records import ReviewRecord
from collection.formats.warnings import Warnings
from core.basics.days import DAY_S
from core.vocabulary import Phase, ReviewKind

LEARNING, REVIEW, RELEARNING, FILTERED, MANUAL, RESCHEDULED = range(6)
_PHASES = {LEARNING: Phase.LEARNING, RELEARNING: Phase.RELEARNING}
_TYPES: dict[Phase | None, int] = {Phase.REVIEW: REVIEW, Phase.RELEARNING: RELEARNING}
STARTING_EASE = 2500
_MAX_INT = 2**31 - 1


class RevlogRow(NamedTuple):
    id: int
    ease: int
    ivl: int
    last_ivl: int
    factor: int
    time: int
    type: int


def read_history(
    rows: Iterable[Sequence[int]], *, three_button: bool, warnings: Warnings, in_learning_run: bool = False
) -> list[ReviewRecord]:
    """Convert one card's log rows to review records.

    The rows must be ordered oldest first and have the columns of `RevlogRow`. `in_learning_run` says that
    they follow a learning row that was read earlier.
    """
    history = []
    for at_ms, ease, ivl, last_ivl, factor, time, row_type in rows:
        if not (0 < at_ms < values.LAST_MS and 0 <= ease <= 4 and 0 <= row_type <= RESCHEDULED):
            warnings.count(
                "Past answers left out because their time, button or type is impossible", f"id {at_ms}"
            )
            continue
        kind, rating, phase, in_learning_run = _interpret_row(
            row_type, ease, factor != 0, in_learning_run, three_button
        )
        history.append(
            ReviewRecord(
                at_ms,
                kind,
                rating,
                time if 0 <= time <= _MAX_INT else values.clamped_int(time),
                phase,
                _interval_seconds(last_ivl),
                _interval_seconds(ivl),
                row_type == FILTERED,
                factor if 0 <= factor <= _MAX_INT else values.clamped_int(factor),
            )
        )
    return history


@cache
def _interpret_row(
    row_type: int, ease: int, has_factor: bool, in_learning_run: bool, three_button: bool
) -> tuple[ReviewKind, int | None, Phase | None, bool]:
    """Return a row's review kind, rating and phase, and the value of `in_learning_run` for the next row."""
    kind = _kind(ease, has_factor, row_type)
    if kind != ReviewKind.ANSWER:
        rating = ease if kind == ReviewKind.PRACTICE else None
        return kind, rating, None, in_learning_run and kind != ReviewKind.RESET
    # Old versions of Anki did not log resets, so the first of any series of learning rows is treated as the
    # first answer to a new card.
    is_first_answer = row_type == LEARNING and not in_learning_run
    # With three buttons, learning steps had no Hard, so button 2 meant Good and button 3 meant Easy.
    rating = ease + (three_button and row_type in _PHASES and ease in (2, 3))
    return (
        kind,
        rating,
        Phase.NEW if is_first_answer else _PHASES.get(row_type, Phase.REVIEW),
        row_type == LEARNING,
    )


def _kind(ease: int, has_factor: bool, row_type: int) -> ReviewKind:
    if row_type == RESCHEDULED:
        return ReviewKind.RESCHEDULE
    # srsweb exports the opening of a reading card as a preview row without a button.
    if row_type == FILTERED and not (ease or has_factor):
        return ReviewKind.ACCESS
    if row_type == MANUAL or ease == 0:
        return ReviewKind.RESET if row_type == MANUAL and not has_factor else ReviewKind.SET_DUE
    return ReviewKind.PRACTICE if row_type == FILTERED and not has_factor else ReviewKind.ANSWER


@lru_cache(maxsize=4096)
def _interval_seconds(interval: int) -> int:
    """Convert an Anki interval to seconds. Positive values are days, and negative values are seconds."""
    return min(interval, values.LAST_DAY) * DAY_S if interval > 0 else min(-interval, _MAX_INT)


def write_review(review: ReviewRecord) -> RevlogRow | None:
    """Convert a review to a log row, or return None if Anki has no row type for that kind of review."""
    ease = review.source_ease
    match review.kind:
        case ReviewKind.ANSWER if review.ahead and review.phase_before == Phase.REVIEW:
            row_type, factor = FILTERED, ease or STARTING_EASE
        case ReviewKind.ANSWER:
            row_type = _TYPES.get(review.phase_before, LEARNING)
            factor = STARTING_EASE if ease is None else ease
        case ReviewKind.PRACTICE | ReviewKind.ACCESS:
            row_type, factor = FILTERED, 0
        case ReviewKind.RESET:
            row_type, factor = MANUAL, 0
        case ReviewKind.SET_DUE:
            row_type, factor = MANUAL, ease or STARTING_EASE
        case ReviewKind.RESCHEDULE:
            row_type, factor = RESCHEDULED, ease or 0
        case _:
            return None
    intervals = map(_anki_interval, (review.interval_after_s or 0, review.interval_before_s or 0))
    return RevlogRow._make(
        (review.at_ms, review.rating or 0, *intervals, factor, review.duration_ms, row_type)
    )


def _anki_interval(seconds: int) -> int:
    return -seconds if seconds % DAY_S else seconds // DAY_S

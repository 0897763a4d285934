"""Loads a learner's answers as arrays.

Reading a million rows takes seconds, so a long history is also kept in a temporary file, which the change
feed brings up to date. No process keeps it in memory.
"""

from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, NamedTuple
from uuid import UUID
from zipfile import BadZipFile

import numpy as np
from django.db.models import QuerySet

from core.accounts.answers_file import answers_file
from core.change_feed.changes import Cursor, FeedChanges, changes_since
from core.models import Card, Review, User
from core.models.lookups import id_in
from scheduling.card_state.history_arrays import integer_columns
from scheduling.memory.history import Floats, Ints

MIN_ANSWERS_FOR_FILE = 20_000  # Each answer takes 96 bytes in the file.
_MAX_CHANGES_SINCE_FILE = 1000


class Answers(NamedTuple):
    """A learner's answers as parallel arrays, sorted by card and then by time. Unknown floats are NaN."""

    review_id: Ints
    card: Ints  # This is the card's source id, which never changes.
    at_ms: Ints
    day: Ints
    rating: Ints
    phase: Ints
    duration_ms: Ints
    logged: Floats
    interval_before_s: Floats
    ahead: Floats
    desired_retention: Floats
    parameters: Floats  # This is the id of the parameter set that logged the prediction.

    def select(self, rows: Any) -> "Answers":
        columns: Any = (column[rows] for column in self)
        return Answers(*columns)

    def sorted(self) -> "Answers":
        return self.select(np.lexsort((self.at_ms, self.card)))

    def joined(self, other: "Answers") -> "Answers":
        """Merge two sorted sets of answers without sorting them again.

        If two rows have the same card and time, the row from `other` comes second.
        """
        if not len(other.card):
            return self
        low, high = (np.searchsorted(self.card, other.card, side) for side in ("left", "right"))
        while (is_open := low < high).any():  # This is a binary search by time within each card's rows.
            middle = (low + high) // 2
            is_earlier = is_open & (self.at_ms.take(middle, mode="clip") <= other.at_ms)
            low, high = np.where(is_earlier, middle + 1, low), np.where(is_earlier, high, middle)
        pairs: Any = zip(self, other, strict=True)
        return Answers(*(np.insert(own, low, added) for own, added in pairs))


def answers_of(user: User) -> Answers:
    path = answers_file(user)
    cursor, stored = _load(path)
    changes = changes_since(user, cursor)
    # The feed does not list the reviews that were deleted.
    if stored is None or changes.must_reload or changes.history_was_rewritten:
        answers, is_file_outdated = _read(Review.objects.owned_by(user).answers()), True
    else:
        answers, changed = _caught_up(stored, changes)
        is_file_outdated = changed > _MAX_CHANGES_SINCE_FILE
    if is_file_outdated and len(answers.card) >= MIN_ANSWERS_FOR_FILE:
        _save(path, changes.cursor, answers)
    return answers


def _caught_up(stored: Answers, changes: FeedChanges) -> tuple[Answers, int]:
    """Return the answers with the changes applied, and the number of those."""
    # The ids and the rows are read in two queries, so the second may find reviews that the first did not.
    changed_ids = list(changes.changed(Review).values_list("pk", flat=True))
    current = _read(Review.objects.answers() & changes.changed(Review))
    is_outdated = np.isin(stored.review_id, [*changed_ids, *current.review_id])
    return (stored.select(~is_outdated) if is_outdated.any() else stored).joined(current), len(changed_ids)


def _load(path: Path) -> tuple[Cursor | None, Answers | None]:
    with suppress(OSError, EOFError, KeyError, ValueError, BadZipFile), np.load(path) as file:
        cursor = Cursor(UUID(str(file["feed"])), int(file["revision"]))
        return cursor, Answers(*(file[name] for name in Answers._fields))
    return None, None


def _save(path: Path, cursor: Cursor, answers: Answers) -> None:
    """The file only saves time, so a failure to write it is no error."""
    with suppress(OSError):
        with NamedTemporaryFile(delete=False) as file:
            np.savez(file, feed=str(cursor.feed), revision=cursor.revision, **answers._asdict())
        Path(file.name).replace(path)


def answers_of_cards(card_ids: list[int]) -> Answers:
    return _read(Review.objects.answers().filter(id_in("card", card_ids)))


def look_up(wanted: Ints, ascending_ids: Ints, values: Floats) -> Floats:
    """Return the value for each id in `wanted`, or NaN for an id that is not in `ascending_ids`."""
    if not len(ascending_ids):
        return np.full(len(wanted), np.nan)
    positions = np.minimum(np.searchsorted(ascending_ids, wanted), len(ascending_ids) - 1)
    return np.where(ascending_ids[positions] == wanted, values[positions], np.nan)


def _read(reviews: QuerySet[Review]) -> Answers:
    integer_fields = ("pk", "card", "at_ms", "study_day", "rating", "phase_before", "duration_ms")
    float_fields = ("predicted", "interval_before_s", "ahead", "desired_retention", "parameters")
    # A float represents each of these columns exactly. Source ids may be too large for that, so they are read
    # separately.
    rows: Any = reviews.values_list(*integer_fields, *float_fields).iterator()
    table = np.fromiter(rows, np.dtype((float, len(Answers._fields)))).T
    card, at_ms = table[1].astype(np.int64), table[2]
    cards = Card.objects.filter(id_in("pk", np.unique(card).tolist())).order_by("pk")
    ids, source_ids = integer_columns(cards.values_list("pk", "source_id"))
    # Some cards may have been deleted since the first query, if an import is being undone.
    kept = np.flatnonzero(np.isin(card, ids))
    card = source_ids[np.searchsorted(ids, card[kept])]
    order = np.lexsort((at_ms[kept], card))
    kept = kept[order]
    integers: Any = (column[kept].astype(np.int64) for column in table[: len(integer_fields)])
    return Answers(*integers, *(column[kept] for column in table[len(integer_fields) :]))._replace(
        card=card[order]
    )

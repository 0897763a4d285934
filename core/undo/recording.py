"""Writes that record what they overwrite, so that they can be undone."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar
from uuid import UUID

from django.db import models
from django.db.models import QuerySet

from core.basics.batches import batches
from core.collection_rules.notes import DERIVED_FIELDS
from core.models import Change, Note, Review, User
from core.text.plain import counted
from core.undo.field_patches import checksum, patches_between
from core.writes.chunks import Chunks
from core.writes.writer import Writer, writing

_Row = TypeVar("_Row", bound=models.Model)
_ROWS_PER_CHUNK = 900


class Overwrites:
    """Collects new values for rows, and then saves and records only the columns that really changed."""

    def __init__(self) -> None:
        self._rows: dict[tuple[type[models.Model], int], tuple[models.Model, dict[str, Any]]] = {}

    def watch(self, row: models.Model, columns: Iterable[str]) -> None:
        """Remember the present values of these columns. The caller may then change them in the row."""
        _, before = self._rows.setdefault((type(row), row.pk), (row, {}))
        for column in columns:
            before.setdefault(column, getattr(row, column))

    def set(self, row: models.Model, values: Mapping[str, Any]) -> bool:
        """Give the row these values, and return whether any of them is new."""
        new = {column: value for column, value in values.items() if getattr(row, column) != value}
        self.watch(row, new)
        for column, value in new.items():
            setattr(row, column, value)
        return bool(new)

    def save(self, writer: Writer, change: Change) -> int:
        """Save the rows that changed, add them to the change, and return their number."""
        groups = defaultdict(list)
        for (model, _), (row, before) in self._rows.items():
            if changed := {column: old for column, old in before.items() if getattr(row, column) != old}:
                groups[model, tuple(changed)].append((row, changed))
        for (model, columns), pairs in groups.items():
            writer.save_many([row for row, _ in pairs], columns, keep_version=change.keeps_card_versions)
            # An undo computes a note's derived columns again.
            recorded = [column for column in columns if model is not Note or column not in DERIVED_FIELDS]
            if recorded:
                entries = [_entry(row, before, recorded) for row, before in pairs]
                change.parts.create(model=model._meta.label_lower, columns=recorded, rows=entries)
        return sum(map(len, groups.values()))


class Recorder:
    """Carries out one action of a learner, in chunks, and records it as one `Change`."""

    def __init__(
        self,
        user: User,
        now_ms: int,
        *,
        key: UUID | None = None,
        is_kept: bool = False,
        on_progress: Callable[[float], None] = lambda done: None,
    ) -> None:
        self._on_progress = on_progress
        self.user, self.now_ms, self.today = user, now_ms, user.calendar.day_of(now_ms)
        self._chunks = Chunks(user)
        with writing(user):
            known = Change.objects.owned_by(user).filter(key=key).first() if key else None
            self.change = known or Change.objects.create(
                owner=user, key=key, created_ms=now_ms, is_kept=is_kept
            )

    def in_chunks(
        self, rows: QuerySet[_Row], ids: Sequence[int], work: Callable[[Writer, list[_Row]], int]
    ) -> int:
        """Call `work` for each chunk of rows, and return the sum of its results.

        Each chunk is read while the learner's write lock is held, and keeps the order of `ids`.
        """
        total = done = 0
        # A chunk may shrink but never grow, because its part must later be undone in one transaction.
        while batch := ids[done : done + min(self._chunks.size(_ROWS_PER_CHUNK), _ROWS_PER_CHUNK)]:
            self._on_progress(done / len(ids))
            done += len(batch)
            with self._chunks.writing() as writer:
                found = rows.in_bulk(batch)
                total += work(writer, [found[pk] for pk in batch if pk in found])
        return total

    def rewrite(
        self, writer: Writer, rows: Iterable[_Row], columns: Sequence[str], rule: Callable[[_Row], None]
    ) -> int:
        """Let `rule` change these columns of each row, and return how many rows it changed."""
        overwrites = Overwrites()
        for row in rows:
            overwrites.watch(row, columns)
            rule(row)
        return overwrites.save(writer, self.change)

    def assign(self, writer: Writer, rows: Iterable[models.Model], **values: Any) -> int:
        """Give the same values to each row, and return how many rows that changed."""
        overwrites = Overwrites()
        for row in rows:
            overwrites.set(row, values)
        return overwrites.save(writer, self.change)

    def assign_in_chunks(self, rows: QuerySet[Any], ids: Sequence[int], **values: Any) -> int:
        """Give the same values to any number of rows, and return how many rows that changed."""
        return self.in_chunks(
            rows.only(*values), ids, lambda writer, chunk: self.assign(writer, chunk, **values)
        )

    def add_reviews(self, writer: Writer, reviews: Sequence[Mapping[str, Any]]) -> None:
        """Add the reviews and record their ids.

        Each review itself holds the values that undoing it restores.
        """
        if ids := writer.add_reviews(reviews):
            self.change.parts.create(model=Review._meta.label_lower, columns=[], rows=[[pk] for pk in ids])

    def record_added(self, notes: Sequence[Note]) -> None:
        """Record new notes as if they had been deleted before. An undo deletes those that were not edited."""
        columns = ["fields", "deleted_ms"]
        for batch in batches(notes, _ROWS_PER_CHUNK):
            rows = [
                _entry(note, {"fields": note.fields, "deleted_ms": self.now_ms}, columns) for note in batch
            ]
            self.change.parts.create(model=Note._meta.label_lower, columns=columns, rows=rows)

    def finish(self, wording: str, count: int, noun: str = "card", *, is_deletion: bool = False) -> Change:
        """Label the change. In `wording`, `%s` stands for a counted noun such as "3 cards"."""
        change = self.change
        change.label = wording.replace("%s", counted(count, noun), 1)
        change.count, change.is_deletion = count, is_deletion
        change.save(update_fields=["label", "count", "is_deletion"])
        return change


def _entry(row: models.Model, before: Mapping[str, Any], columns: Sequence[str]) -> list[Any]:
    earlier, later = [before[column] for column in columns], [getattr(row, column) for column in columns]
    if isinstance(row, Note) and "fields" in columns:
        index = columns.index("fields")
        earlier[index], later[index] = patches_between(before["fields"], row.fields), checksum(row.fields)
    return [row.pk, earlier, later]

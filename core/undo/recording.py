"""Writes that remember what they overwrote. `scheduling.undo.changes` takes them back."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar
from uuid import UUID

from django.db import connections, models
from django.db.models import F, Max, QuerySet

from core.models import Card, Change, Review, User
from core.text.plain import counted
from core.writes.chunks import ChunkedWriter, batches, insert_rows, locked, update_rows

_Row = TypeVar("_Row", bound=models.Model)
_ROWS_PER_CHUNK = 900


class Recorder:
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
        self.writer = ChunkedWriter(user)
        with locked(user):
            known = Change.objects.owned_by(user).filter(key=key).first() if key else None
            self.change = known or Change.objects.create(
                owner=user, key=key, created_ms=now_ms, is_kept=is_kept
            )

    def in_chunks(self, rows: QuerySet[_Row], ids: Sequence[int], work: Callable[[list[_Row]], int]) -> int:
        """Hand `work` the rows in the order of `ids`, read afresh under the lock. Sums what it returns."""
        total = 0
        for number, batch in enumerate(batches(ids, _ROWS_PER_CHUNK)):
            self._on_progress(number * _ROWS_PER_CHUNK / len(ids))
            with self.writer.chunk():
                found = rows.in_bulk(batch)
                total += work([found[pk] for pk in batch if pk in found])
        return total

    def rewrite(self, rows: Iterable[_Row], columns: Sequence[str], rule: Callable[[_Row], None]) -> int:
        """Save the columns of those rows that `rule` changes, and count them. Needs the lock."""
        changed, entries = [], []
        for row in rows:
            before = values_of(row, columns)
            rule(row)
            if (after := values_of(row, columns)) != before:
                changed.append(row)
                entries.append([row.pk, before, after])
        if changed:
            save_columns(changed, columns)
            self.change.parts.create(model=changed[0]._meta.label_lower, columns=columns, rows=entries)
        return len(changed)

    def assign(self, rows: QuerySet[Any], ids: Sequence[int], **values: Any) -> int:
        """Give the same values to many rows, chunk by chunk."""

        def rule(row: models.Model) -> None:
            vars(row).update(values)

        return self.in_chunks(rows.only(*values), ids, lambda chunk: self.rewrite(chunk, list(values), rule))

    def add_reviews(self, reviews: list[dict[str, Any]]) -> None:
        """By column. Each carries in `before` what undoing it restores. Needs the lock."""
        if not reviews:
            return
        last_id = Review.objects.aggregate(last=Max("pk", default=0))["last"]
        database, columns = connections["default"], list(reviews[0])
        fields = [_fields_of(Review)[column] for column in columns]
        rows = ([f.get_db_prep_save(review[f.attname], database) for f in fields] for review in reviews)
        insert_rows(Review, columns, rows)
        made = Review.objects.filter(pk__gt=last_id, card__in=[review["card_id"] for review in reviews])
        self.change.parts.create(
            model=Review._meta.label_lower, columns=[], rows=list(made.values_list("pk"))
        )

    def finish(self, wording: str, count: int, noun: str = "card", *, is_deletion: bool = False) -> Change:
        """In `wording`, `%s` stands for "3 cards"."""
        change = self.change
        change.label = wording.replace("%s", counted(count, noun), 1)
        change.count, change.is_deletion = count, is_deletion
        change.save(update_fields=["label", "count", "is_deletion"])
        return change


def values_of(row: models.Model, columns: Sequence[str]) -> list[Any]:
    return [getattr(row, column) for column in columns]


def save_columns(rows: Sequence[models.Model], columns: Sequence[str]) -> None:
    if not rows:
        return
    model, database = type(rows[0]), connections["default"]
    by_name = _fields_of(model)
    update_rows(
        model,
        columns,
        (
            (*(by_name[c].get_db_prep_save(getattr(row, c), database) for c in columns), row.pk)
            for row in rows
        ),
    )
    if model is Card and list(columns) != ["flag"]:  # A flag must not cost another tab its answer.
        Card.objects.filter(pk__in=[row.pk for row in rows]).update(version=F("version") + 1)


def _fields_of(model: type[models.Model]) -> dict[str, Any]:
    return {field.attname: field for field in model._meta.concrete_fields}

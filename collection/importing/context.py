from collections.abc import Mapping
from typing import Any

from django.db import models

from collection.formats.warnings import Warnings
from core.models import Import, ImportChange
from core.writes.chunks import ChunkedWriter


class ImportContext:
    """What the parts of one import share. It notes each overwrite, so that undo can reverse it."""

    def __init__(self, entry: Import, warnings: Warnings, now_ms: int) -> None:
        self.entry, self.user, self.warnings, self.now_ms = entry, entry.owner, warnings, now_ms
        self.writer = ChunkedWriter(entry.owner)

    @property
    def stamp(self) -> dict[str, Any]:
        """The columns of every row that the import makes."""
        return {"owner_id": self.user.pk, "imported_by_id": self.entry.pk}

    def overwrite(self, row: models.Model, columns: Mapping[str, Any]) -> bool:
        """Save those of the columns that differ, and say whether any did."""
        after = {name: value for name, value in columns.items() if getattr(row, name) != value}
        if not after:
            return False
        before = {name: getattr(row, name) for name in after}
        for name, value in after.items():
            setattr(row, name, value)
        row.save(update_fields=after)
        ImportChange.objects.create(
            made_by=self.entry, model=row._meta.label_lower, row_id=row.pk, before=before, after=after
        )
        return True


def columns_of(row: object, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names}

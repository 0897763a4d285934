from typing import Any

from collection.formats.warnings import Warnings
from core.models import Change, Import
from core.writes.chunks import Chunks


class ImportContext:
    """The state that all steps of one import share."""

    def __init__(self, entry: Import, warnings: Warnings, now_ms: int) -> None:
        self.entry, self.user, self.warnings, self.now_ms = entry, entry.owner, warnings, now_ms
        self.chunks = Chunks(entry.owner)
        # This records what the import overwrites. A resumed import adds to the change of its first attempt.
        self.change, _ = Change.objects.get_or_create(
            {"owner": entry.owner, "created_ms": now_ms, "is_kept": True}, made_by_import=entry
        )

    @property
    def common_columns(self) -> dict[str, Any]:
        """The column values that link every newly created row to the user and to this import."""
        return {"owner_id": self.user.pk, "imported_by_id": self.entry.pk}


def columns_of(row: object, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names}

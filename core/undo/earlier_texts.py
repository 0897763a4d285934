"""Reconstructs the fields that undoing changes would bring back."""

from collections.abc import Iterator

from core.models import ChangePart, Note, User
from core.undo.field_patches import checksum, earlier_fields


def restorable_fields(user: User) -> Iterator[list[str]]:
    """Yield each earlier version of a note's fields that some series of undos can restore."""
    versions: dict[int, list[list[str]]] = {}
    parts = ChangePart.objects.filter(change__owner=user, model=Note._meta.label_lower).order_by("-pk")
    for part_id, columns in list(parts.values_list("pk", "columns")):
        if "fields" not in columns:
            continue
        index, rows = (
            columns.index("fields"),
            parts.filter(pk=part_id).values_list("rows", flat=True).first() or [],
        )
        unread = Note.objects.filter(pk__in={row[0] for row in rows} - versions.keys())
        versions |= {pk: [fields] for pk, fields in unread.values_list("pk", "fields")}
        for pk, before, after in rows:
            patches, expected = before[index], after[index]
            # A note type may have gained fields at its end since.
            candidates = (
                each for known in reversed(versions.get(pk, [])) for each in (known, known[: len(patches)])
            )
            if (later := next((each for each in candidates if checksum(each) == expected), None)) is not None:
                versions[pk].append(earlier := earlier_fields(later, patches))
                yield earlier

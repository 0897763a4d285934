"""Tells a pupil's own notes from those that a teacher gave them.

A note from a teacher has an entry in `Note.last_imported` for that teacher, which is the base of its merges.
The entry has `was_own` if the pupil had the note before the teacher handed it out.
"""

from collections.abc import Mapping
from typing import Any

from core.models import Card, Note, User

_PREFIX = "teacher-"


def base_key(teacher_id: int) -> str:
    return f"{_PREFIX}{teacher_id}"


def came_from_a_teacher(bases: Mapping[str, Any] | None) -> bool:
    return any(key.startswith(_PREFIX) and not base.get("was_own") for key, base in (bases or {}).items())


def has_own_cards(pupil: User) -> bool:
    """Deleted notes count, because they can be restored. So does imported history without notes."""
    bases = Note.objects.owned_by(pupil).values_list("last_imported", flat=True)
    return (
        not all(map(came_from_a_teacher, bases))
        or Card.objects.owned_by(pupil).filter(imported_by__isnull=False).exists()
    )

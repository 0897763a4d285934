"""The base of the three-way merge between a pupil's note and the teacher's.

`Note.last_imported` has one base for each teacher from whom the note came. That base has `was_own` if the
pupil had the note before it was handed out.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from classes.models import SharedNote
from core.collection_rules.merging import NoteContent, base_of

_PREFIX = "teacher-"


def base_key(teacher_id: int) -> str:
    return f"{_PREFIX}{teacher_id}"


def stored_base(shared: SharedNote, received: NoteContent, own_tags: Sequence[str] = ()) -> dict[str, Any]:
    """Return the base for a note that has received this content. The times keep older versions away."""
    base = base_of(received)
    tags = {name: list(each) for name, each in (("tags", base.tags), ("own_tags", own_tags)) if each}
    return {
        "digests": base.digests,
        "revision": shared.teacher_revision,
        "modified_ms": shared.modified_ms,
    } | tags


def came_from_a_teacher(bases: Mapping[str, Any] | None) -> bool:
    return any(key.startswith(_PREFIX) and not base.get("was_own") for key, base in (bases or {}).items())

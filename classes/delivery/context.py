from dataclasses import dataclass
from functools import cached_property
from uuid import NAMESPACE_OID, uuid5

from classes.delivery.decks import PupilDecks
from classes.delivery.edition import Edition
from classes.delivery.note_types import PupilNoteTypes
from classes.models import Copy
from collection.importing.note_plans import NumberedGuids
from core.collection_rules.notes import next_new_position
from core.models import User
from core.undo.recording import Recorder
from core.writes.writer import Writer


class Lookups:
    """What is slow to look up in a large collection. It is read at most once for all steps of an update."""

    def __init__(self, pupil: User) -> None:
        self._pupil = pupil

    @cached_property
    def free_position(self) -> int:
        return next_new_position(self._pupil)

    @cached_property
    def guids(self) -> NumberedGuids:
        return NumberedGuids(self._pupil)


@dataclass
class Delivery:
    """What one step needs to update a pupil's copy."""

    writer: Writer
    edition: Edition
    copy: Copy
    types: PupilNoteTypes
    lookups: Lookups
    unreleased: set[int]
    now_ms: int

    @cached_property
    def decks(self) -> PupilDecks:
        return PupilDecks(self.writer, self.edition, self.copy)

    def next_position(self, count: int = 1) -> int:
        """Take this many places at the end of the pupil's new cards, and return the first."""
        self.lookups.free_position += count
        return self.lookups.free_position - count

    def recorder(self, purpose: str) -> Recorder:
        """Return a recorder for something that the pupil can undo. All chunks of a version share a change."""
        key = uuid5(NAMESPACE_OID, f"{purpose} {self.copy.pk} {self.edition.share.version}")
        return Recorder(self.writer.user, self.now_ms, key=key)

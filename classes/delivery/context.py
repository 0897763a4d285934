from dataclasses import dataclass
from functools import cached_property
from uuid import NAMESPACE_OID, uuid5

from classes.delivery.decks import PupilDecks
from classes.delivery.edition import Edition
from classes.delivery.note_types import PupilNoteTypes
from classes.models import Copy
from core.collection_rules.notes import next_new_position
from core.undo.recording import Recorder
from core.writes.writer import Writer


@dataclass
class Delivery:
    """What the steps of one transaction need to update a pupil's copy."""

    writer: Writer
    edition: Edition
    copy: Copy
    types: PupilNoteTypes
    unreleased: set[int]
    now_ms: int
    last_position: int | None = None  # Looking it up reads all of the pupil's cards.

    @cached_property
    def decks(self) -> PupilDecks:
        return PupilDecks(self.writer, self.edition, self.copy)

    def next_position(self) -> int:
        self.last_position = (
            self.last_position + 1 if self.last_position else next_new_position(self.writer.user)
        )
        return self.last_position

    def recorder(self, purpose: str) -> Recorder:
        """Return a recorder for something that the pupil can undo. All chunks of a version share a change."""
        key = uuid5(NAMESPACE_OID, f"{purpose} {self.copy.pk} {self.edition.share.version}")
        return Recorder(self.writer.user, self.now_ms, key=key)

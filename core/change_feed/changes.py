"""Answers the question "what has changed since I last looked?"."""

from dataclasses import dataclass
from typing import NamedTuple, TypeVar
from uuid import UUID

from django.db.models import QuerySet

from core.models import ChangeFeed, Tombstone, User
from core.models.base import Tracked

_Row = TypeVar("_Row", bound=Tracked)


class Cursor(NamedTuple):
    """A reader keeps this to say how much of a learner's feed it has seen."""

    feed: UUID
    revision: int


@dataclass(frozen=True)
class FeedChanges:
    """What changed after a cursor.

    Rows are read when they are asked for, so they may be newer than `cursor`. Such rows are reported
    again next time, and a reader must therefore replace its copy of a row, not add to it.
    """

    feed: ChangeFeed
    since: Cursor | None

    @property
    def cursor(self) -> Cursor:
        """The cursor to pass next time."""
        return Cursor(self.feed.uuid, self.feed.revision)

    @property
    def must_reload(self) -> bool:
        """Whether the changes cannot be listed, so that the reader must read everything again.

        That is so without a cursor, after a backup was restored, and when tombstones have expired that
        the reader has not seen.
        """
        return not (
            self.since
            and self.since.feed == self.feed.uuid
            and self.feed.expired_revision <= self.since.revision <= self.feed.revision
        )

    @property
    def is_empty(self) -> bool:
        return self.since == self.cursor

    @property
    def history_was_rewritten(self) -> bool:
        """Whether past reviews were added, changed or deleted. Undoing a review does not count."""
        return self.feed.history_revision > self._since_revision

    @property
    def settings_changed(self) -> bool:
        """Whether the learner or an admin changed the learner's settings, retention or model."""
        return self.feed.settings_revision > self._since_revision

    def changed(self, model: type[_Row]) -> QuerySet[_Row]:
        """Return the rows that were created or written, including those that were marked as deleted."""
        return model._default_manager.filter(owner=self.feed.pk, revision__gt=self._since_revision)

    def deleted_ids(self, model: type[Tracked]) -> list[int]:
        """Return the ids of the cards, notes, note types, decks or presets that left the database."""
        if self.feed.deletion_revision <= self._since_revision:
            return []
        tombstones = Tombstone.objects.owned_by(self.feed.pk).filter(
            model=model._meta.label_lower, revision__gt=self._since_revision
        )
        return list(tombstones.values_list("row_id", flat=True))

    @property
    def _since_revision(self) -> int:
        if self.since is None or self.must_reload:
            raise ValueError("These changes cannot be listed. Check `must_reload` first.")
        return self.since.revision


def changes_since(user: User, cursor: Cursor | None) -> FeedChanges:
    """Call this before reading rows. Then a write that happens in between is reported next time."""
    return FeedChanges(feed_of(user), cursor)


def feed_of(user: User) -> ChangeFeed:
    """A learner who has never written gets an unsaved feed, which no cursor matches."""
    return ChangeFeed.objects.filter(pk=user.pk).first() or ChangeFeed(learner_id=user.pk)

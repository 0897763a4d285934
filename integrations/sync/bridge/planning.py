"""Finds out from the change feed what must be sent, and queues the steps for it."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from core.basics.batches import batches
from core.basics.days import Day, now_ms
from core.change_feed.changes import FeedChanges
from core.models import Card, Note, Review, User
from core.writes.writer import writing
from integrations.sync import media
from integrations.sync.bridge.sending_reviews import SENT_KINDS
from integrations.sync.mirror.pending import open_round, unsent_changes, waiting_steps
from integrations.sync.mirror.rounds import end_round
from integrations.sync.mirror.steps import OBJECTS_PER_STEP
from integrations.sync.models import Link, MediaEntry, Mirror, Step
from integrations.sync.wire.kinds import Kind

_REVIEWS_PER_STEP = 2000
_MEDIA_USN_AFTER_RESTORE = 100_000


def plan_sending(user: User, mirror: Mirror, *, may_end_round: bool) -> bool:
    """Queue the steps that bring the mirror up to date. Rows are listed before the lock is taken.

    Return False if another request or job has got there first, perhaps with an earlier list.
    """
    changes, today = unsent_changes(user, mirror), user.calendar.day_of(now_ms())
    if (changes.is_empty and mirror.bridged_day == today) or (
        not may_end_round and open_round(mirror).exists()
    ):
        return True
    last_media_file = media.last_file_and_count(user)
    work = list(_work(user, mirror, changes, today))
    if last_media_file != mirror.last_media_file:
        work += [(Step.Stage.SEND_MEDIA, names) for names in media.outdated_names(user)]
    with writing(user, is_bulk_work=True):
        current = Mirror.objects.get(pk=mirror.pk)
        if _position(current) != _position(mirror) or waiting_steps(current).exists():
            return False
        if not may_end_round and open_round(mirror).exists():
            return True
        end_round(current)
        if current.feed_uuid != changes.feed.uuid:
            _start_anew_after_restore(current)
        steps = [
            Step(owner=user, generation=current.generation, stage=stage, items=items) for stage, items in work
        ]
        current.queued_steps = len(Step.objects.bulk_create(steps))
        current.feed_uuid, current.bridged_revision = changes.cursor
        current.bridged_day, current.last_media_file, current.metadata_revision = today, last_media_file, None
        current.save()
    return True


def _position(mirror: Mirror) -> tuple[object, ...]:
    return mirror.generation, mirror.feed_uuid, mirror.bridged_revision, mirror.bridged_day


def _work(
    user: User, mirror: Mirror, changes: FeedChanges, today: Day
) -> Iterator[tuple[Step.Stage, list[Any]]]:
    notes: QuerySet[Note]
    cards: QuerySet[Card]
    reviews: QuerySet[Review]
    if changes.must_reload:
        notes, cards, reviews = (
            Note.objects.owned_by(user),
            Card.objects.owned_by(user),
            Review.objects.owned_by(user),
        )
        linked = Link.objects.owned_by(user).exclude(since=None).values_list("row_id", flat=True)
        other_notes, other_cards = (list(linked.filter(kind=kind)) for kind in (Kind.NOTE, Kind.CARD))
    else:
        notes, cards, reviews = changes.changed(Note), changes.changed(Card), changes.changed(Review)
        other_notes, other_cards = changes.deleted_ids(Note), changes.deleted_ids(Card)
        if mirror.bridged_day != today:  # These cards come back from burial without being written.
            unburied = Card.objects.owned_by(user).filter(
                buried_until_day__range=(mirror.bridged_day + 1, today)
            )
            other_cards += unburied.values_list("pk", flat=True)
    note_ids = {*notes.values_list("pk", flat=True), *other_notes}
    note_of_card = dict.fromkeys(other_cards) | dict(cards.values_list("pk", "note"))
    card_ids = [pk for pk, note_id in note_of_card.items() if note_id not in note_ids]
    review_ids = reviews.filter(kind__in=SENT_KINDS).order_by("at_ms", "pk").values_list("pk", flat=True)

    yield Step.Stage.SEND_METADATA, []
    yield from ((Step.Stage.SEND_REVIEWS, ids) for ids in batches(review_ids, _REVIEWS_PER_STEP))
    yield from ((Step.Stage.SEND_NOTES, ids) for ids in batches(sorted(note_ids), OBJECTS_PER_STEP))
    yield from ((Step.Stage.SEND_CARDS, ids) for ids in batches(sorted(card_ids), OBJECTS_PER_STEP))


def _start_anew_after_restore(mirror: Mirror) -> None:
    """Devices may have changes that the backup lacks, and would never send them again in a normal sync."""
    mirror.mark_modified(now_ms())
    mirror.schema_ms = max(mirror.modified_ms, mirror.schema_ms + 1)
    # The media counter must pass those of the devices. One change then makes them compare their files.
    mirror.media_usn += _MEDIA_USN_AFTER_RESTORE
    if last := MediaEntry.objects.owned_by(mirror.pk).exclude(usn=None).order_by("usn").last():
        last.usn = mirror.media_usn
        last.save()

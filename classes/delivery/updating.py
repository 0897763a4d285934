"""Runs the steps that bring one pupil's copy up to date.

Each step is a short transaction that reads what it needs under the pupil's lock, and can be repeated without
effect. `Copy.version` rises only at the end, so an update that is interrupted is simply run again.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from classes.delivery.context import Delivery, Lookups
from classes.delivery.copying import copy_new_notes
from classes.delivery.edition import Edition
from classes.delivery.exams import update_exam
from classes.delivery.media import add_files
from classes.delivery.note_types import PupilNoteTypes
from classes.delivery.notes import update_notes
from classes.models import CardLink, Copy, Share
from classes.people.rights import pupils_of
from collection.editing.decks import replay_decks
from core.basics.batches import batches
from core.basics.days import now_ms
from core.models import Job, User
from core.writes.chunks import Chunks

_NOTES_PER_CHUNK, _MOST_NOTES_PER_CHUNK, _FILES_PER_CHUNK = 300, 900, 400
_COPIED_PER_CHUNK, _WORTH_COPYING = 1200, 4
_RECORDED_BY_STEPS = ("decks", "renamed_files", "new_per_day")


class _NotNow(Exception):
    """Raised if the pupil has left, or while their own job converts notes. Beat then tries again."""


def update_copy(edition: Edition, pupil: User, report: Callable[[float], None]) -> None:
    """Raise `Outdated` if the teacher publishes again meanwhile."""
    with suppress(_NotNow):
        _Update(edition, pupil).run(report)


def _is_up_to_date(copy: Copy, share: Share, at_ms: int) -> bool:
    return copy.version >= share.version and (copy.next_release_ms is None or copy.next_release_ms > at_ms)


class _Update:
    def __init__(self, edition: Edition, pupil: User) -> None:
        self._edition, self._share, self._pupil, self._chunks = edition, edition.share, pupil, Chunks(pupil)
        self._today = pupil.calendar.day_of(now_ms())
        self._unreleased = self._share.unreleased_on(self._today)
        self._renamed_files: dict[str, str] = {}
        self._types = PupilNoteTypes(edition, self._renamed_files)
        self._revision: int | None = None  # The pupil's revision after the last step
        self._lookups = Lookups(pupil)

    def run(self, report: Callable[[float], None]) -> None:
        with self._step() as delivery:
            if _is_up_to_date(start := delivery.copy, self._share, delivery.now_ms):
                return
            outdated_decks = delivery.decks.apply_changes()
            if not start.version:
                delivery.decks.deck_for(next(iter(self._share.decks)))
        if outdated_decks:
            replay_decks(self._pupil, outdated_decks)
        for files in batches(self._edition.files_since(start.version), _FILES_PER_CHUNK):
            with self._step() as delivery:
                add_files(delivery.writer, delivery.copy, files)
        ids = self._ids_of_outdated_notes(start)
        if len(ids) >= _WORTH_COPYING and not delivery.copy.renamed_files:
            for _, part_of_ids in self._chunks.batches(sorted(ids), _COPIED_PER_CHUNK):
                report(0)
                with self._step() as delivery:
                    ids -= copy_new_notes(delivery, part_of_ids)
        # Merging a note takes far longer than copying it, so the size of the chunks starts anew.
        self._chunks = Chunks(self._pupil)
        for done, batch in self._chunks.batches(self._edition.notes(ids), _NOTES_PER_CHUNK):
            report(done)
            with self._step() as delivery:
                for part in batches(batch, _MOST_NOTES_PER_CHUNK):
                    update_notes(delivery, part)
        update_exam(self._share, delivery.copy, User.objects.get(pk=self._pupil.pk), now_ms())
        with self._step() as delivery:
            self._finish(delivery, start)

    def _ids_of_outdated_notes(self, copy: Copy) -> set[int]:
        ids = self._edition.note_ids(since=copy.version, or_in_decks=self._unreleased ^ set(copy.unreleased))
        # If a note type cannot be changed in place, its notes must move to another.
        redesigned = [each.origin for each in self._edition.types.values() if each.version > copy.version]
        for origin in redesigned if copy.version else ():
            with self._step() as delivery:
                current = self._types.up_to_date(delivery.writer, origin)
            if current is not None:
                links = CardLink.objects.filter(
                    copy=copy, shared_card__note__type_origin=origin, is_withdrawn=False
                )
                outdated = links.exclude(card__note__note_type__in=current)
                ids.update(outdated.values_list("shared_card__note", flat=True))
        return ids

    def _finish(self, delivery: Delivery, start: Copy) -> None:
        delivery.decks.remove_unused(self._unreleased, delivery.now_ms)
        self._types.delete_replaced(delivery.writer)
        next_day = min(
            (day for day in self._share.release_days().values() if day > self._today), default=None
        )
        # The pupil may have asked for notes again meanwhile, which lowers the version. It must then stay low.
        Copy.objects.filter(
            pk=start.pk, version__gte=start.version, restores_deleted=start.restores_deleted
        ).update(
            version=self._share.version,
            unreleased=sorted(self._unreleased),
            next_release_ms=next_day and self._pupil.calendar.start_ms(next_day),
            restores_deleted=False,
        )

    @contextmanager
    def _step(self) -> Iterator[Delivery]:
        with self._chunks.writing() as writer:
            self._edition.check_is_current()
            if not pupils_of(self._share.live_group).filter(user=self._pupil).exists():
                raise _NotNow
            running = Job.objects.owned_by(self._pupil).filter(status=Job.Status.RUNNING)
            if running.filter(kind="change_note_type").exists():
                raise _NotNow
            if writer.feed.revision != self._revision:
                self._types.forget()
            copy, _ = Copy.objects.get_or_create(share=self._share, pupil=self._pupil)
            self._renamed_files.update(copy.renamed_files)
            before = repr([getattr(copy, name) for name in _RECORDED_BY_STEPS])
            delivery = Delivery(
                writer, self._edition, copy, self._types, self._lookups, self._unreleased, now_ms()
            )
            yield delivery
            if before != repr([getattr(copy, name) for name in _RECORDED_BY_STEPS]):
                copy.save(update_fields=_RECORDED_BY_STEPS)
            self._revision = writer.feed.revision

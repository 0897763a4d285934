"""Keeps each pupil's figures, so that a class page need not read 200 histories.

Beat stores the figures that are outdated once a minute. A page counts a few of them itself, and writes none.
"""

from collections.abc import Sequence
from contextlib import suppress

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, QuerySet, Subquery

from classes.models import Copy, Share, StoredProgress
from core.accounts.groups import learner_memberships
from core.basics.batches import batches
from core.models import ChangeFeed
from core.models.lookups import id_in

_COPIES_PER_QUERY = 10
_STORED_COLUMNS = ("basis", "counted_ms", "figures", "answers_by_card")


def current_progress(
    copies: Sequence[Copy], now_ms: int, *, cards: dict[int, int], most_rows: float
) -> tuple[dict[int, StoredProgress], int]:
    """Return the progress by copy, and for how many copies it is outdated or missing.

    Outdated figures are counted again, the oldest first, until `most_rows` cards and answers have been read.
    `cards` has the number of cards of each share. The copies must come from `copies_in`.
    """
    found = StoredProgress.objects.filter(id_in("copy", [copy.pk for copy in copies])).in_bulk()
    outdated = [
        copy for copy in copies if copy.pk not in found or found[copy.pk].basis != _basis(copy, now_ms)
    ]
    outdated.sort(key=lambda copy: found[copy.pk].counted_ms if copy.pk in found else 0)
    chosen, rows = list[Copy](), 0
    for copy in outdated:
        rows += cards.get(copy.share_id, 0) + (found[copy.pk].figures[0] if copy.pk in found else 0)
        if chosen and rows > most_rows:
            break
        chosen.append(copy)
    found |= {each.pk: each for each in _count(chosen, now_ms)}
    return found, len(outdated) - len(chosen)


def copies_in(shares: QuerySet[Share] | Sequence[Share]) -> QuerySet[Copy]:
    """Return the copies of those pupils who are still in the class."""
    is_member = learner_memberships().filter(group=OuterRef("share__group"), user=OuterRef("pupil"))
    revision = ChangeFeed.objects.filter(pk=OuterRef("pupil")).values("revision")
    return (
        Copy.objects.filter(Exists(is_member), share__in=shares, pupil__is_active=True)
        .annotate(pupil_revision=Subquery(revision))
        .select_related("pupil", "share")
        .only("version", "pupil__timezone", "pupil__rollover_hour", "share__exam_day", "share__exam_goal")
    )


def store_outdated_progress(now_ms: int) -> None:
    stored = dict(StoredProgress.objects.values_list("copy", "basis"))
    outdated = [
        copy for copy in copies_in(Share.objects.active()) if stored.get(copy.pk) != _basis(copy, now_ms)
    ]
    for copies in batches(outdated, _COPIES_PER_QUERY):
        rows = _count(copies, now_ms)
        for copy, row in zip(copies, rows, strict=True):
            row.basis = _basis(copy, now_ms)
        # A pupil's account may have been erased meanwhile.
        with suppress(IntegrityError), transaction.atomic():
            StoredProgress.objects.bulk_create(
                rows, update_conflicts=True, unique_fields=["copy"], update_fields=_STORED_COLUMNS
            )


def _count(copies: Sequence[Copy], now_ms: int) -> list[StoredProgress]:
    from classes.progress.counting import count_progress  # An idle worker does without NumPy.

    return count_progress(copies, now_ms)


def _basis(copy: Copy, now_ms: int) -> str:
    share, revision = copy.share, vars(copy)["pupil_revision"]
    return (
        f"{revision} {copy.version} {copy.pupil.calendar.day_of(now_ms)} {share.exam_day} {share.exam_goal}"
    )

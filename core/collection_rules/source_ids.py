"""Gives notes and cards their ids for Anki and for files. Anki reads such an id as a creation time."""

from collections.abc import Sequence
from itertools import count

from django.db.models import Max

from core.models import Card, Note
from core.models.lookups import id_in
from core.writes.writer import Writer


def next_source_id(writer: Writer, model: type[Card] | type[Note], now_ms: int) -> int:
    """Return the current time in milliseconds, or the id after the learner's highest if that is later.

    Ids of twice the current time or more are not times. Review logs can have such ids.
    """
    recent = model.objects.owned_by(writer.user).filter(source_id__gte=now_ms, source_id__lt=2 * now_ms)
    return int(recent.aggregate(last=Max("source_id"))["last"] or now_ms - 1) + 1


def create_with_source_ids(writer: Writer, rows: Sequence[Card] | Sequence[Note], now_ms: int) -> None:
    """Insert cards or notes. Each keeps the source id that it has, unless it has none or that id is taken."""
    if not rows:
        return
    model, wanted = type(rows[0]), [row.source_id for row in rows if row.source_id is not None]
    stored = model.objects.owned_by(writer.user).filter(id_in("source_id", wanted))
    taken = set(stored.values_list("source_id", flat=True))
    without_id = []
    for row in rows:
        if row.source_id is None or row.source_id in taken:
            without_id.append(row)
        else:
            taken.add(row.source_id)
    if without_id:
        free = (each for each in count(next_source_id(writer, model, now_ms)) if each not in taken)
        for row in without_id:
            row.source_id = next(free)
    writer.create_many(rows, unique="source_id")


def take_source_id(writer: Writer, row: Card | Note, source_id: int) -> None:
    """Give a stored card or note the id that it has turned out to have in Anki, unless that id is taken."""
    if (
        row.source_id != source_id
        and not type(row).objects.owned_by(writer.user).filter(source_id=source_id).exists()
    ):
        writer.assign(row, source_id=source_id)
        if isinstance(row, Card) and row.reviews.exists():
            writer.mark_history_rewritten()  # The models know a card by its source id.

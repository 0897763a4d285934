"""Writes our reviews to the mirror's log, and takes back those that are undone before a device has them."""

from collections.abc import Sequence

from django.db.models import Max, Q

from collection.formats.anki.revlog import write_review
from collection.formats.records import ReviewRecord
from core.basics.errors import Conflict
from core.models import Review
from core.models.lookups import id_in
from core.vocabulary import ReviewKind
from core.writes.writer import Writer
from integrations.sync.bridge.context import Bridge
from integrations.sync.mirror.log import CARD, ID, USN
from integrations.sync.mirror.pending import open_round
from integrations.sync.mirror.rounds import end_round
from integrations.sync.models import Mirror
from integrations.sync.wire.kinds import Kind
from integrations.sync.wire.rows import valid_log_row

# Automatic moves of due dates would fill the log, and a device has no use for the opening of a reading card.
SENT_KINDS = (ReviewKind.ANSWER, ReviewKind.PRACTICE, ReviewKind.RESET, ReviewKind.SET_DUE)
_TIMED_KINDS = (ReviewKind.ANSWER, ReviewKind.RESET)
_ALREADY_SENT = "This answer has synced with Anki, so it cannot be undone."


def send_reviews(bridge: Bridge, ids: Sequence[int]) -> None:
    reviews = Review.objects.filter(id_in("pk", list(ids))).order_by("at_ms", "pk")
    of_card = ("card", "card__source_id", "card__note")
    rows = list(reviews.values_list("pk", "key", "undone", *of_card, *ReviewRecord._fields))
    cards, renumbered = bridge.links(Kind.CARD), bridge.links(Kind.REVIEW)
    card_ids = cards.anki_ids_of({row[3] for row in rows})
    bridge.load_for_sending(Kind.CARD, {row[3]: row[4] for row in rows if row[3] not in card_ids})
    renumbered.load_rows(ids)
    renumbered.load_anki_ids(row[6] for row in rows)
    next_free: dict[int, int] = {}
    for pk, key, undone, card_id, source_id, note_id, *columns in rows:
        if card_id not in card_ids:
            if not (note_id or key):
                continue  # This is imported history of a card that the devices never had.
            card_ids[card_id] = bridge.link_for_sending(Kind.CARD, card_id, source_id).anki_id
        review = ReviewRecord._make(columns)
        sent = _log_row_of(bridge, pk, review.at_ms, card_ids[card_id])
        if undone and sent and sent[USN] == bridge.mirror.usn:
            bridge.log.remove(sent[ID])
        elif not (undone or sent) and (row := write_review(review)):
            # Anki's ids are times too, but must differ between all cards.
            row_id = next_free.get(row.id, row.id)
            while bridge.log.get(row_id):
                row_id += 1
            next_free[row.id] = row_id
            bridge.log.add(valid_log_row([row_id, card_ids[card_id], 0, *row[1:]]))
            if row_id != row.id or renumbered.of_row(pk) or renumbered.of_anki_id(row_id):
                renumbered.add(row_id, pk).ours = {"card": card_ids[card_id]}


def withdraw_review(writer: Writer, review: Review) -> None:
    """Take a review that is being undone out of the mirror. Raise `Conflict` if a device may have it."""
    if (mirror := Mirror.objects.filter(pk=writer.user.pk).first()) is None:
        return
    bridge = Bridge(writer, mirror)
    card = bridge.links(Kind.CARD).of_row(review.card_id)
    if card and (row := _log_row_of(bridge, review.pk, review.at_ms, card.anki_id)):
        # Every sync that finishes raises the mirror's `usn`, so no device has a row with the current one.
        if row[USN] < mirror.usn or open_round(mirror).exists():
            raise Conflict(_ALREADY_SENT)
        end_round(mirror)  # An expired round must not finish after all.
        bridge.log.remove(row[ID])
        bridge.save()


def seconds_of_last_answers(bridge: Bridge, card_ids: list[int]) -> dict[int, int]:
    """Return for each card the second in which the log has its last answer, or 0 if a reset follows that."""
    reviews = Review.objects.filter(id_in("card", card_ids))
    last_ms: dict[int, int] = dict(reviews.answers().values_list("card").annotate(Max("at_ms")))
    card_of_answer, were_reset = {}, []
    rows = reviews.filter(id_in("at_ms", list(last_ms.values())) | Q(kind=ReviewKind.RESET))
    for pk, card_id, at_ms, undone in rows.filter(kind__in=_TIMED_KINDS).values_list(
        "pk", "card", "at_ms", "undone"
    ):
        if at_ms == last_ms.get(card_id):
            card_of_answer[pk] = card_id
        elif at_ms > last_ms.get(card_id, at_ms) and _is_logged_reset(bridge, pk, card_id, at_ms, undone):
            were_reset.append(card_id)
    renumbered = bridge.links(Kind.REVIEW).anki_ids_of(card_of_answer)
    seconds = {
        card_id: renumbered.get(pk, last_ms[card_id]) // 1000 for pk, card_id in card_of_answer.items()
    }
    return seconds | dict.fromkeys(were_reset, 0)


def _is_logged_reset(bridge: Bridge, review_id: int, card_id: int, at_ms: int, undone: bool) -> bool:
    """A reset that was undone after a device got it stays in the log."""
    card = bridge.links(Kind.CARD).of_row(card_id)
    return not undone or bool(card and _log_row_of(bridge, review_id, at_ms, card.anki_id))


def _log_row_of(bridge: Bridge, review_id: int, at_ms: int, anki_card_id: int) -> list[int] | None:
    renumbered = bridge.links(Kind.REVIEW)
    if link := renumbered.of_row(review_id):
        row = bridge.log.get(link.anki_id)
    elif (other := renumbered.of_anki_id(at_ms)) and other.ours["card"] == anki_card_id:
        return None  # That id belongs to another review of this card.
    else:
        row = bridge.log.get(at_ms)
    return row if row and row[CARD] == anki_card_id else None

"""A leech is a card that is forgotten again and again. Its note is tagged, and the card may be suspended."""

from math import ceil

from core.collection_rules.notes import TAG_FIELDS, set_tags
from core.models import Card, Review
from core.text.plain import fold
from core.writes.writer import Writer

LEECH = "leech"


def mark_if_leech(writer: Writer, card: Card, review: Review) -> None:
    """Call this after an answer that was a lapse. The caller saves the card and the answer."""
    preset = card.live_deck.preset
    if not is_leech(card.lapses, preset.leech_threshold):
        return
    note = card.live_note
    review.added_leech_tag = f" {LEECH} " not in note.folded_tags
    review.suspended_as_leech = preset.leech_suspends and not card.suspended
    set_tags(note, [note.tags, LEECH])
    writer.save(note, TAG_FIELDS)
    card.suspended |= preset.leech_suspends


def unmark_leech(writer: Writer, card: Card, review: Review) -> None:
    """Reverse what `mark_if_leech` did for this answer. The caller saves the card."""
    if review.suspended_as_leech:
        card.suspended = False
    if review.added_leech_tag:
        set_tags(note := card.live_note, [tag for tag in note.tags.split() if fold(tag) != LEECH])
        writer.save(note, TAG_FIELDS)


def is_leech(lapses: int, threshold: int) -> bool:
    """Return whether `lapses` equals the threshold, or exceeds it by a multiple of half the threshold."""
    return 0 < threshold <= lapses and (lapses - threshold) % ceil(threshold / 2) == 0

"""What an answer does besides scheduling its card: it buries siblings and exposes leeches."""

from math import ceil
from typing import Any

from core.content.notes import TAG_FIELDS, set_tags
from core.models import Card, Review
from core.text.plain import fold
from scheduling.study.sibling_burying import bury_siblings, unbury_siblings

LEECH = "leech"


def apply_consequences(card: Card, review: Review, *, lapsed: bool) -> dict[str, Any]:
    """Returns what `undo_consequences` needs."""
    done: dict[str, Any] = {}
    if buried := bury_siblings(card, review):
        done["buried"] = buried
    preset, note = card.live_deck.preset, card.live_note
    if lapsed and _is_leech(card.lapses, preset.leech_threshold):
        done["leech"] = {
            "tagged": f" {LEECH} " not in note.folded_tags,
            "suspended": preset.leech_suspends and not card.suspended,
        }
        set_tags(note, [note.tags, LEECH])
        note.save(update_fields=TAG_FIELDS)
        card.suspended |= preset.leech_suspends
    return done


def undo_consequences(card: Card, review: Review) -> None:
    done = review.before or {}
    if "buried" in done:
        unbury_siblings(done["buried"], review)
    if done.get("leech", {}).get("suspended"):
        card.suspended = False
    if done.get("leech", {}).get("tagged"):
        set_tags(note := card.live_note, [tag for tag in note.tags.split() if fold(tag) != LEECH])
        note.save(update_fields=TAG_FIELDS)


def _is_leech(lapses: int, threshold: int) -> bool:
    """At the threshold, and again after every half of it."""
    return 0 < threshold <= lapses and (lapses - threshold) % ceil(threshold / 2) == 0

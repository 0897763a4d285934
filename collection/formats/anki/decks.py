"""Reads Anki decks from JSON (schema 11) or protobuf (schema 18), and writes them as JSON."""

from typing import Any

from collection.formats.anki import values
from collection.formats.anki.protobuf import Message
from collection.formats.records import DeckRecord

DEFAULT_ID = 1  # Every collection has a deck and a preset with this id.
DAILY_COUNTERS = {"newToday": 4, "revToday": 5, "lrnToday": 6, "timeToday": 7}


def deck_from_protobuf(common: Message, kind: Message) -> dict[str, Any]:
    return {
        **common.other_keys(),
        "collapsed": common.flag(1),
        "browserCollapsed": common.flag(2),
        **{key: [common.integer(3), common.integer(number)] for key, number in DAILY_COUNTERS.items()},
        **(_filtered_deck(kind.message(2)) if kind.has(2) else _normal_deck(kind.message(1))),
    }


def _normal_deck(deck: Message) -> dict[str, Any]:
    def limit_for_one_day(number: int) -> dict[str, int] | None:
        limit = deck.message(number)
        return {"limit": limit.integer(1), "today": limit.integer(2)} if deck.has(number) else None

    return {
        "dyn": 0,
        "conf": deck.integer(1),
        "extendNew": deck.integer(2),
        "extendRev": deck.integer(3),
        "desc": deck.text(4),
        **({"md": True} if deck.flag(5) else {}),
        "reviewLimit": deck.optional_integer(6),
        "newLimit": deck.optional_integer(7),
        "reviewLimitToday": limit_for_one_day(8),
        "newLimitToday": limit_for_one_day(9),
        "desiredRetention": _percentage(deck.real(10)) if deck.has(10) else None,
    }


def _percentage(fraction: float) -> float:
    percentage = round(100 * fraction, 4)
    return int(percentage) if percentage.is_integer() else percentage


def _filtered_deck(deck: Message) -> dict[str, Any]:
    return {
        "dyn": 1,
        "resched": deck.flag(1),
        "terms": [[term.text(1), term.integer(2), term.integer(3)] for term in deck.messages(2)],
        "delays": deck.reals(3) or None,
        "previewDelay": deck.integer(4),
        "previewHardSecs": deck.integer(5),
        "previewGoodSecs": deck.integer(6),
        "previewAgainSecs": deck.integer(7),
        "separate": True,
        "desc": "",
    }


def read_deck(deck: dict[str, Any]) -> DeckRecord:
    new_limit, review_limit = deck.get("newLimit"), deck.get("reviewLimit")
    return DeckRecord(
        name=values.text(deck.get("name")) or "Unnamed",
        preset_id=int(deck.get("conf") or DEFAULT_ID),
        description=values.text(deck.get("desc")),
        desired_retention=values.retention((deck.get("desiredRetention") or 0) / 100),
        new_per_day=None if new_limit is None else values.clamped_int(new_limit),
        reviews_per_day=None if review_limit is None else values.clamped_int(review_limit),
        mode="reading" if deck.get("srswebMode") == "reading" else "graded",
    )


def write_deck(deck: DeckRecord, deck_id: int, modified_s: int) -> dict[str, Any]:
    return {
        "id": deck_id,
        "name": deck.name,
        "desc": deck.description,
        "conf": deck.preset_id or DEFAULT_ID,
        "newLimit": deck.new_per_day,
        "reviewLimit": deck.reviews_per_day,
        "desiredRetention": deck.desired_retention and round(deck.desired_retention * 100),
        "srswebMode": deck.mode,
        "mod": modified_s,
        "usn": -1,
        "dyn": 0,
        "collapsed": False,
        **{key: [0, 0] for key in DAILY_COUNTERS},
    }

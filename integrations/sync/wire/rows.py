"""The notes, cards and log rows of the protocol. The mirror stores notes and cards without their `usn`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from collection.formats.anki.cards import CardRow
from integrations.sync.wire.errors import BadRequest

FIELD_SEPARATOR = "\x1f"
_U8, _U16, _U32 = range(2**8), range(2**16), range(2**32)
I32, I64 = range(-(2**31), 2**31), range(-(2**63), 2**63)
# One value outside its range would make every later sync of the other devices fail.
_CARD_RANGES = (
    *(I64, I64, I64, _U16, I64, range(4), range(-3, 5), I32),
    *(_U32, _U16, _U32, _U32, _U32, I32, I64, _U8),
)
_LOG_RANGES = (I64, I64, I32, _U8, I32, I32, _U32, _U32, range(6))


class NoteRow(NamedTuple):
    id: int
    guid: str
    mid: int  # This is the id of the note type.
    mod: int
    tags: str
    flds: str

    @property
    def fields(self) -> list[str]:
        return self.flds.split(FIELD_SEPARATOR)


def note_to_wire(note: Sequence[Any], usn: int) -> list[Any]:
    return [*note[:4], usn, *note[4:], "", "", 0, ""]


def card_to_wire(card: Sequence[Any], usn: int) -> list[Any]:
    return [*card[:5], usn, *card[5:]]


def note_from_wire(row: Any) -> NoteRow:
    match row:
        case [pk, str(guid), mid, mod, _, str(tags), str(flds), _, _, _, _]:
            return NoteRow(integer(pk), guid, integer(mid), integer(mod), tags, flds)
    raise BadRequest("A note is malformed.")


def card_from_wire(row: Any) -> CardRow:
    match row:
        case [*numbers, str(data)] if len(numbers) == len(_CARD_RANGES) + 1:
            return CardRow._make([*map(integer, numbers[:5] + numbers[6:], _CARD_RANGES), data])
    raise BadRequest("A card is malformed.")


def log_row_from_wire(row: Any) -> list[int]:
    if not isinstance(row, list) or len(row) != len(_LOG_RANGES):
        raise BadRequest("A log row is malformed.")
    return list(map(integer, row, _LOG_RANGES))


def integer(value: Any, allowed: range = I64) -> int:
    if type(value) is not int or value not in allowed:
        raise BadRequest("A number is missing or out of range.")
    return value


def valid_card(card: Sequence[Any]) -> CardRow:
    """Move each number into its range. An uploaded collection may hold any value."""
    return CardRow._make([*map(_clamped, card, _CARD_RANGES), card[-1]])


def valid_log_row(row: Sequence[int]) -> list[int]:
    return list(map(_clamped, row, _LOG_RANGES))


def _clamped(value: int, allowed: range) -> int:
    return min(max(int(value), allowed.start), allowed.stop - 1)

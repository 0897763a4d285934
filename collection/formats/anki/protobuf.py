"""Reads protobuf messages by field number, so that Anki's `.proto` definitions are not needed."""

import json
import struct
from collections import defaultdict
from typing import Any

from google.protobuf import empty_pb2, unknown_fields

_OTHER_KEYS = 255


class Message:
    """A decoded protobuf message.

    Protobuf omits fields that are zero, false or empty, so the getters return those values for a missing
    field.
    """

    def __init__(self, encoded: bytes) -> None:
        self._values: dict[int, list[Any]] = defaultdict(list)
        fields: Any = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(encoded))
        for field in fields:
            self._values[field.field_number].append(field.data)

    def has(self, number: int) -> bool:
        return number in self._values

    def integer(self, number: int) -> int:
        unsigned = int(self._last(number, 0))
        return unsigned - 2**64 if unsigned >= 2**63 else unsigned

    def flag(self, number: int) -> bool:
        return bool(self.integer(number))

    def real(self, number: int) -> float:
        return _round_float32(struct.unpack("<f", struct.pack("<I", self._last(number, 0)))[0])

    def reals(self, number: int) -> list[float]:
        return [_round_float32(value) for (value,) in struct.iter_unpack("<f", self._last(number, b""))]

    def integers(self, number: int) -> list[int]:
        """Read a packed list of unsigned numbers."""
        numbers, value, shift = [], 0, 0
        for byte in self._last(number, b""):
            value, shift = value | (byte & 0x7F) << min(shift, 64), shift + 7
            if byte < 0x80:
                numbers.append(value)
                value = shift = 0
        return numbers

    def optional_integer(self, number: int) -> int | None:
        return self.integer(number) if self.has(number) else None

    def other_keys(self) -> dict[str, Any]:
        """Return the JSON keys that Anki does not know, such as those of add-ons."""
        return dict(json.loads(self.text(_OTHER_KEYS) or "{}"))

    def text(self, number: int) -> str:
        return str(self._last(number, b""), "utf-8", "replace")

    def message(self, number: int) -> "Message":
        return Message(self._last(number, b""))

    def messages(self, number: int) -> list["Message"]:
        return [Message(encoded) for encoded in self._values.get(number, [])]

    def _last(self, number: int, default: Any) -> Any:
        return self._values.get(number, [default])[-1]


def _round_float32(value: float) -> float:
    # Rounding removes the error of 32-bit floats, in which 0.9 is stored as 0.8999999762.
    return float(f"{value:.7g}")

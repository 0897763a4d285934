"""What an action gets: the learner, the request's limits, and parameters whose types are checked."""

import time
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, TypeVar

from collection.editing.stock import available_note_types, labels_of
from core.basics.days import now_ms
from core.basics.errors import UserError
from core.models import NoteType, User
from core.text.plain import fold

MAX_SECONDS = 60
MAX_REPLY_CHARACTERS = 100_000_000
MAX_LIST_LENGTH = 500_000
_Value = TypeVar("_Value")
_KINDS: dict[type, str] = {
    str: "a text",
    int: "a whole number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}


class Failure(UserError):
    """An action cannot be done. Clients match some of these texts, so those must stay exactly as they are."""


class Budget:
    """Limits the time and the size of the reply for one request, with all actions that it has."""

    def __init__(self) -> None:
        self._end, self._characters = time.monotonic() + MAX_SECONDS, 0

    def spend(self, characters: int = 0) -> None:
        self._characters += characters
        if self._characters > MAX_REPLY_CHARACTERS:
            raise Failure(
                f"A reply can have {MAX_REPLY_CHARACTERS:,} characters at most. Ask for less at a time."
            )
        if time.monotonic() > self._end:
            raise Failure(f"A request can take {MAX_SECONDS} seconds at most. Send less at a time.")


class Call:
    def __init__(self, user: User, budget: Budget, site_url: str) -> None:
        self.user, self.budget, self.site_url, self.now_ms = user, budget, site_url, now_ms()

    @cached_property
    def note_types(self) -> dict[str, NoteType]:
        """The note types, including the built-in ones, by names that differ from one another."""
        available = available_note_types(self.user)
        return dict(zip(labels_of(available), available, strict=True))

    def note_type(self, name: str, error: str = "model was not found: {}") -> NoteType:
        found = next((each for label, each in self.note_types.items() if fold(label) == fold(name)), None)
        if found is None:
            raise Failure(error.format(name))
        return found

    def label_of(self, note_type: NoteType) -> str:
        return self._labels.get(note_type.replaced_by_id or note_type.pk, note_type.name)

    @cached_property
    def _labels(self) -> dict[int, str]:
        return {each.pk: label for label, each in self.note_types.items()}


class Parameters:
    """A JSON object. Unknown names are ignored, and null counts as absent."""

    def __init__(self, values: Any, name: str = "params") -> None:
        self._values: Mapping[str, Any] = _checked(name, values, dict)

    def __contains__(self, name: str) -> bool:
        return self._values.get(name) is not None

    def get(self, name: str, kind: type[_Value], default: _Value | None = None) -> _Value:
        """Return the value. Without a `default`, it must be present."""
        if name not in self and default is None:
            raise Failure(f'"{name}" is missing')
        return _checked(name, self._values[name] if name in self else default, kind)

    def text_or_empty(self, name: str) -> str:
        return value if isinstance(value := self._values.get(name), str) else ""

    def items(self, name: str, kind: type[_Value], default: list[_Value] | None = None) -> list[_Value]:
        """Return a list. A single value counts as a list of one."""
        if name in self and not isinstance(self._values[name], list):
            return [self.get(name, kind)]
        if len(values := self.get(name, list, default)) > MAX_LIST_LENGTH:
            raise Failure(f'"{name}" can have {MAX_LIST_LENGTH:,} items at most')
        return [_checked(name, value, kind) for value in values]

    def object(self, name: str, *, is_optional: bool = False) -> "Parameters":
        return Parameters(self.get(name, dict, {} if is_optional else None), name)

    def objects(self, name: str, *, is_optional: bool = False) -> list["Parameters"]:
        return [Parameters(each, name) for each in self.items(name, dict, [] if is_optional else None)]

    def texts_by_name(self, name: str) -> dict[str, str]:
        return {key: _checked(key, value or "", str) for key, value in self.get(name, dict).items()}


Actions = dict[str, Callable[[Call, Parameters], Any]]


def _checked(name: str, value: Any, kind: type[_Value]) -> _Value:
    if kind is int and isinstance(value, str) and value.isascii() and value.isdigit() and len(value) < 19:
        value = int(value)  # Some clients send ids as text.
    if type(value) is not kind or (isinstance(value, int) and abs(value) >= 2**63):
        # The name is left out if clients would take the message for one about an existing note.
        shown = "an option" if "duplicate" in name.lower() else f'"{name}"'
        raise Failure(f"{shown} must be {_KINDS[kind]}")
    return value

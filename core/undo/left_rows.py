"""Says which rows an undo left as they were, and why."""

from collections import Counter
from enum import StrEnum

from core.models import Change
from core.text.plain import counted


class Reason(StrEnum):
    CHANGED = "changed"
    GONE = "gone"
    PLACE_GONE = "place gone"
    NAME_TAKEN = "name taken"
    NOTE_EDITED = "note edited"


# Each reason is worded for one row and for several.
_BECAUSE = {
    Reason.CHANGED: ("it has changed again since", "they have changed again since"),
    Reason.GONE: ("it no longer exists", "they no longer exist"),
    Reason.PLACE_GONE: (
        "the place it came from no longer exists",
        "the place they came from no longer exists",
    ),
    Reason.NAME_TAKEN: ("another deck now has its name", "other decks now have their names"),
    Reason.NOTE_EDITED: ("its note was edited again", "their note was edited again"),
}
_BECAUSE_CHANGED = {
    "core.note": ("it or its note type was edited since", "they or their note types were edited since"),
    "core.review": ("it was answered or rescheduled since", "they were answered or rescheduled since"),
}
_NOUNS = {"core.review": "card", "core.notetype": "note type", "core.mediafile": "media file"}


def describe_left_rows(change: Change) -> str:
    """Return a sentence for each kind of row that the undone parts left. It is empty if they left none."""
    counts = Counter[tuple[str, str]]()
    for model, reasons in change.parts.filter(left__gt=0).order_by("pk").values_list("model", "left_reasons"):
        counts.update({(model, reason): count for reason, count in reasons.items()})
    return " ".join(_sentence(model, Reason(reason), count) for (model, reason), count in counts.items())


def _sentence(model: str, reason: Reason, count: int) -> str:
    one, several = (reason == Reason.CHANGED and _BECAUSE_CHANGED.get(model)) or _BECAUSE[reason]
    rows = counted(count, _NOUNS.get(model, model.partition(".")[2]))
    return (
        f"{rows} was left as it is, because {one}."
        if count == 1
        else f"{rows} were left as they are, because {several}."
    )

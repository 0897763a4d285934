"""The built-in note types. Each is saved to a user's collection when that user first uses it."""

from collections.abc import Collection

from core.basics.errors import InvalidInput
from core.models import NoteType, User
from core.text.plain import fold
from core.vocabulary import NoteKind

CSS = """\
.card { text-align: center; }
.extra { font-size: 0.75em; opacity: 0.8; margin-top: 1em; }
"""


def _basic_template(name: str, question_field: str, answer_field: str) -> dict[str, str]:
    answer = '{{FrontSide}}\n<hr id="answer">\n<div dir="auto">{{' + answer_field + "}}</div>"
    return {"name": name, "question": '<div dir="auto">{{' + question_field + "}}</div>", "answer": answer}


_CLOZE = '<div dir="auto">{{cloze:Text}}</div>'
_TYPED = '<div dir="auto">{{Front}}</div>\n{{type:Back}}'
_OPTIONAL = _basic_template("Reverse", "Back", "Front")
_OPTIONAL["question"] = "{{#Add Reverse}}" + _OPTIONAL["question"] + "{{/Add Reverse}}"
OCCLUSION_SIDE = '<div hidden>{{cloze:%s}}</div>\n<div id="image-occlusion-container">{{%s}}</div>'
_EXTRA = '\n{{#Extra}}<div class="extra" dir="auto">{{Extra}}</div>{{/Extra}}'
_STOCK = (
    ("Basic", NoteKind.NORMAL, ["Front", "Back"], [_basic_template("Forward", "Front", "Back")]),
    (
        "Basic (and reversed card)",
        NoteKind.NORMAL,
        ["Front", "Back"],
        [_basic_template("Forward", "Front", "Back"), _basic_template("Reverse", "Back", "Front")],
    ),
    (
        "Basic (optional reversed card)",
        NoteKind.NORMAL,
        ["Front", "Back", "Add Reverse"],
        [_basic_template("Forward", "Front", "Back"), _OPTIONAL],
    ),
    (
        "Basic (type in the answer)",
        NoteKind.NORMAL,
        ["Front", "Back"],
        [{"name": "Typed", "question": _TYPED, "answer": "{{FrontSide}}"}],
    ),
    (
        "Cloze",
        NoteKind.CLOZE,
        ["Text", "Extra"],
        [{"name": "Cloze", "question": _CLOZE, "answer": _CLOZE + _EXTRA}],
    ),
)


def available_note_types(user: User) -> list[NoteType]:
    """Return the user's note types, followed by unsaved instances of the built-in types.

    A built-in type is left out if the user has a type with the same name and fields.
    """
    own = list(NoteType.objects.owned_by(user).order_by("pk"))
    present = {(fold(each.name), tuple(each.field_names)) for each in own}
    stock = [
        NoteType(
            owner=user,
            name=name,
            kind=kind,
            fields=[{"name": field} for field in fields],
            # The templates are copied because a preview modifies them in place.
            templates=[dict(each) for each in templates],
            css=CSS,
            modified_ms=0,
        )
        for name, kind, fields, templates in _STOCK
        if (fold(name), tuple(fields)) not in present
    ]
    return own + stock


def find_note_type(user: User, name: str | int, field_names: Collection[str] = ()) -> NoteType:
    """Return the note type with this id or name, which may be an unsaved built-in type.

    If several types have the name, the first one that has all of `field_names` is preferred.
    """
    if isinstance(name, int):
        return NoteType.objects.owned_by(user).get(pk=name)
    available = available_note_types(user)
    named = [each for each in available if fold(each.name) == fold(name.strip())]
    if not named:
        choices = ", ".join(sorted({each.name for each in available}))
        raise InvalidInput("note_type", f"There is no note type “{name}”. There are: {choices}.")
    return next((each for each in named if set(field_names) <= set(each.field_names)), named[0])

"""The built-in note types. Each is saved to a user's collection when that user first uses it."""

from collections.abc import Collection, Sequence

from core.basics.errors import InvalidInput
from core.models import NoteType, User
from core.text.names import distinct_names
from core.text.plain import fold
from core.vocabulary import NoteKind
from core.writes.writer import Writer

CSS = """\
.card { text-align: center; }
.extra { font-size: 0.75em; opacity: 0.8; margin-top: 1em; }
"""


def _basic_template(name: str, question_field: str, answer_field: str) -> dict[str, str]:
    answer = '{{FrontSide}}\n<hr id="answer">\n<div dir="auto">{{' + answer_field + "}}</div>"
    return {"name": name, "question": '<div dir="auto">{{' + question_field + "}}</div>", "answer": answer}


_BUILT_IN = " (built-in)"
_CLOZE = '<div dir="auto">{{cloze:Text}}</div>'
_TYPED = '<div dir="auto">{{Front}}</div>\n{{type:Back}}'
_OPTIONAL = _basic_template("Reverse", "Back", "Front")
_OPTIONAL["question"] = "{{#Add Reverse}}" + _OPTIONAL["question"] + "{{/Add Reverse}}"
# Anki draws the masks only if the template has this canvas and this script.
OCCLUSION_SIDE = """\
<div style="display: none">{{cloze:%s}}</div>
<div id="image-occlusion-container">{{%s}}<canvas id="image-occlusion-canvas"></canvas></div>
<script>anki.imageOcclusion.setup();</script>"""
_OCCLUSION = '{{#Header}}<div dir="auto">{{Header}}</div>{{/Header}}\n' + OCCLUSION_SIDE % (
    "Occlusion",
    "Image",
)
_OCCLUSION_BACK = """
<div><button id="toggle">Show or hide the masks</button></div>
{{#Back Extra}}<div class="extra" dir="auto">{{Back Extra}}</div>{{/Back Extra}}"""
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
    (
        "Image Occlusion",
        NoteKind.OCCLUSION,
        ["Occlusion", "Image", "Header", "Back Extra", "Comments"],
        [{"name": "Image Occlusion", "question": _OCCLUSION, "answer": _OCCLUSION + _OCCLUSION_BACK}],
    ),
)


def available_note_types(user: User) -> list[NoteType]:
    """Return the user's note types, followed by unsaved instances of the built-in types.

    A built-in type is left out if the user has a type with the same name and fields.
    """
    own = list(NoteType.objects.owned_by(user).filter(replaced_by=None).order_by("pk"))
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
        if not any(_is_called(each, name) and each.field_names == fields for each in own)
    ]
    return own + stock


def labels_of(note_types: Sequence[NoteType]) -> list[str]:
    """Return names by which the available note types can be told apart, such as "Basic (built-in)"."""
    own_names = {fold(each.name) for each in note_types if each.pk}
    return distinct_names(
        [each.name + _BUILT_IN * (not each.pk and fold(each.name) in own_names) for each in note_types]
    )


def save_built_in(writer: Writer, built_in: NoteType) -> NoteType:
    """Save a built-in type under its label, unless another request has saved it meanwhile."""
    available = available_note_types(writer.user)
    note_type, label = next(
        (each, label)
        for each, label in zip(available, labels_of(available), strict=True)
        if _is_called(each, built_in.name) and each.field_names == built_in.field_names
    )
    if note_type.pk is None:
        note_type.name = label
        writer.create(note_type)
    return note_type


def find_note_type(user: User, name: str | int, field_names: Collection[str] = ()) -> NoteType:
    """Return the note type with this id, name or label, which may be an unsaved built-in type.

    If several types have the name, the first one that has all of `field_names` is preferred.
    """
    if isinstance(name, int):
        return NoteType.objects.owned_by(user).get(pk=name)
    available = available_note_types(user)
    name, labels = name.strip(), labels_of(available)
    named = [each for each, label in zip(available, labels, strict=True) if fold(label) == fold(name)]
    named += [each for each in available if _is_called(each, name)]
    if not named:
        choices = ", ".join(sorted(labels))
        raise InvalidInput("note_type", f"There is no note type “{name}”. Choose from: {choices}.")
    return next((each for each in named if set(field_names) <= set(each.field_names)), named[0])


def _is_called(note_type: NoteType, name: str) -> bool:
    return fold(note_type.name) == fold(name) or fold(note_type.name).startswith(fold(name + _BUILT_IN))

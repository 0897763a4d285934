"""The note types of the demo's cards."""

from pathlib import Path

from collection.formats.records import NoteTypeRecord
from core.vocabulary import NoteKind

_CSS = Path(__file__).with_name("card.css").read_text(encoding="utf-8")
_FIRST_ID = 1_000_000_000_000
_EXTRA = '\n{{#Extra}}<div class="extra">{{Extra}}</div>{{/Extra}}'


def _template(name: str, question: str, answer: str) -> dict[str, str]:
    return {"name": name, "question": question, "answer": '{{FrontSide}}\n<hr id="answer">\n' + answer}


def _note_type(
    number: int, name: str, fields: list[str], *templates: dict[str, str], kind: NoteKind = NoteKind.NORMAL
) -> NoteTypeRecord:
    return NoteTypeRecord(
        _FIRST_ID + number, name, kind, [{"name": field} for field in fields], list(templates), _CSS
    )


WORD = _note_type(
    1,
    "Spanish word",
    ["Front", "Back"],
    _template(
        "Into English",
        '<div class="word" lang="es">{{Front}}</div>\n<small>(say it in English)</small>',
        '<div class="word answer">{{Back}}</div>',
    ),
    _template(
        "Into Spanish",
        '<div class="word">{{Back}}</div>\n<small>(say it in Spanish)</small>',
        '<div class="word answer" lang="es">{{Front}}</div>',
    ),
)
VERB = _note_type(
    2,
    "Spanish verb",
    ["Front", "Back"],
    _template(
        "Verb", '<div class="word">{{Front}}</div>', '<div class="word answer" lang="es">{{Back}}</div>'
    ),
)
QUESTION = _note_type(
    3,
    "Question",
    ["Front", "Back", "Extra", "Picture"],
    _template("Question", "<div>{{Front}}</div>\n{{Picture}}", '<div class="answer">{{Back}}</div>' + _EXTRA),
)
SENTENCE = _note_type(
    4,
    "Sentence with gaps",
    ["Text", "Extra"],
    {"name": "Cloze", "question": "{{cloze:Text}}", "answer": "{{cloze:Text}}" + _EXTRA},
    kind=NoteKind.CLOZE,
)
PASSAGE = _note_type(
    5,
    "Passage",
    ["Front", "Back"],
    {
        "name": "Passage",
        "question": "<b>{{Front}}</b>",
        "answer": '{{FrontSide}}\n<div class="passage">{{Back}}</div>',
    },
)
NOTE_TYPES = [WORD, VERB, QUESTION, SENTENCE, PASSAGE]

"""Reads Anki note types from JSON (schema 11) or protobuf (schema 18), and writes them as JSON."""

from collections.abc import Mapping
from typing import Any

from collection.formats.anki import values
from collection.formats.anki.protobuf import Message
from collection.formats.records import NoteTypeRecord
from core.rendering.occlusion_fields import occlusion_fields
from core.vocabulary import FIELD_DEFAULTS, LATEX_DEFAULTS, NoteKind

_OCCLUSION_STOCK_KIND = 6
_REQUIREMENTS = {1: "any", 2: "all"}
# Anki identifies the first five fields of an image occlusion note type by their `tag`, because the field
# names are translated.
_OCCLUSION_FIELDS, _PROTECTED_FIELDS = 5, 4
# Each entry holds srsweb's key, the JSON key in schema 11, the protobuf field number and the type. srsweb
# does not store options whose value is empty.
_FIELD_OPTIONS = (
    ("sticky", "sticky", 1, bool),
    ("rtl", "rtl", 2, bool),
    ("font", "font", 3, str),
    ("size", "size", 4, int),
    ("description", "description", 5, str),
    ("plain_text", "plainText", 6, bool),
    ("collapsed", "collapsed", 7, bool),
    ("unsearched", "excludeFromSearch", 8, bool),
)
_TEMPLATE_TEXTS = (
    ("question", "qfmt", 1),
    ("answer", "afmt", 2),
    ("list_question", "bqfmt", 3),
    ("list_answer", "bafmt", 4),
)


def note_type_from_protobuf(config: Message) -> dict[str, Any]:
    return {
        **config.other_keys(),
        "type": config.integer(1),
        "sortf": config.integer(2),
        "css": config.text(3),
        "did": config.integer(4) or None,
        "latexPre": config.text(5),
        "latexPost": config.text(6),
        "latexsvg": config.flag(7),
        "req": [
            [each.integer(1), _REQUIREMENTS.get(each.integer(2), "none"), each.integers(3)]
            for each in config.messages(8)
        ],
        **({"originalStockKind": config.integer(9)} if config.has(9) else {}),
        **({"originalId": config.integer(10)} if config.has(10) else {}),
    }


def field_from_protobuf(config: Message) -> dict[str, Any]:
    readers = {str: config.text, int: config.integer, bool: config.flag}
    return {
        **config.other_keys(),
        **{key: readers[kind](number) for _, key, number, kind in _FIELD_OPTIONS},
        "id": config.optional_integer(9),
        "tag": config.optional_integer(10),
        "preventDeletion": config.flag(11),
    }


def template_from_protobuf(config: Message) -> dict[str, Any]:
    return {
        **config.other_keys(),
        **{key: config.text(number) for _, key, number in _TEMPLATE_TEXTS},
        "did": config.integer(5) or None,
        "bfont": config.text(6),
        "bsize": config.integer(7),
        "id": config.optional_integer(8),
    }


def read_note_type(model: dict[str, Any], deck_names: Mapping[int, str]) -> NoteTypeRecord:
    kind = NoteKind.CLOZE if model.get("type") else NoteKind.NORMAL
    if kind == NoteKind.CLOZE and model.get("originalStockKind") == _OCCLUSION_STOCK_KIND:
        kind = NoteKind.OCCLUSION
    fields = [_read_field(field, number) for number, field in enumerate(model.get("flds") or [], 1)]
    return NoteTypeRecord(
        source_id=values.clamped_id(model["id"]),
        name=values.text(model.get("name")) or "Unnamed",
        kind=kind,
        fields=fields,
        templates=[
            _read_template(template, number, deck_names)
            for number, template in enumerate(model.get("tmpls") or [], 1)
        ],
        css=values.text(model.get("css")),
        sort_field=values.clamped_int(model.get("sortf"), min(max(0, len(fields) - 1), 32_767)),
        latex={
            "svg": bool(model.get("latexsvg")),
            "preamble": values.text(model.get("latexPre")),
            "postamble": values.text(model.get("latexPost")),
        },
        modified_ms=values.clamped_int(1000 * int(model.get("mod") or 0), values.LAST_MS),
    )


def _read_field(field: dict[str, Any], number: int) -> dict[str, Any]:
    options = {
        our_key: values.text(field[key]) if kind is str else kind(field[key])
        for our_key, key, _, kind in _FIELD_OPTIONS
        if field.get(key)
    }
    return {"name": values.text(field.get("name")) or f"Field {number}", **options}


def _read_template(template: dict[str, Any], number: int, deck_names: Mapping[int, str]) -> dict[str, Any]:
    texts = {our_key: values.text(template.get(key)) for our_key, key, _ in _TEMPLATE_TEXTS}
    texts["deck"] = deck_names.get(int(template.get("did") or 0), "")
    given = {key: text for key, text in texts.items() if text}
    name = values.text(template.get("name")) or f"Card {number}"
    return {"name": name, "question": "", "answer": "", **given}


def write_note_type(record: NoteTypeRecord, type_id: int, deck_ids: Mapping[str, int]) -> dict[str, Any]:
    defaults = {key: kind() for _, key, _, kind in _FIELD_OPTIONS} | FIELD_DEFAULTS
    latex, tags = LATEX_DEFAULTS | record.latex, _occlusion_tags(record)
    fields = [
        {"name": field["name"], "ord": ord, **defaults}
        | {key: field[our_key] for our_key, key, _, _ in _FIELD_OPTIONS if our_key in field}
        | ({"tag": tags[ord], "preventDeletion": tags[ord] < _PROTECTED_FIELDS} if ord in tags else {})
        for ord, field in enumerate(record.fields)
    ]
    templates = [
        {"name": template["name"], "ord": ord, "did": deck_ids.get(template.get("deck", ""))}
        | {key: template.get(our_key, "") for our_key, key, _ in _TEMPLATE_TEXTS}
        for ord, template in enumerate(record.templates)
    ]
    return {
        "id": type_id,
        "name": record.name,
        "type": int(record.kind != NoteKind.NORMAL),
        "originalStockKind": _OCCLUSION_STOCK_KIND if record.kind == NoteKind.OCCLUSION else 0,
        "mod": record.modified_ms // 1000,
        "usn": -1,
        "did": None,
        "sortf": record.sort_field,
        "css": record.css,
        "flds": fields,
        "tmpls": templates,
        "latexsvg": latex["svg"],
        "latexPre": latex["preamble"],
        "latexPost": latex["postamble"],
    }


def _occlusion_tags(record: NoteTypeRecord) -> dict[int, int]:
    """Return the `tag` for each field's position. The masks have 0, the picture 1, and the others follow."""
    if record.kind != NoteKind.OCCLUSION:
        return {}
    names = [field["name"] for field in record.fields]
    first = (record.templates and occlusion_fields(names, record.templates[0]["question"])) or ()
    positions = list(dict.fromkeys([*first, *range(len(names))]))
    return {position: tag for tag, position in enumerate(positions[:_OCCLUSION_FIELDS])}

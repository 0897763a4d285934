"""The actions on note types, which the protocol calls models."""

from typing import Any

from collection.editing.actions import MAX_AT_ONCE
from collection.editing.designs import MAX_CODE_LENGTH, MAX_NAME_LENGTH, NoteTypeChanges
from collection.editing.note_types import change_note_type, create_note_type
from collection.editing.notes import saved_note_type
from collection.editing.stock import CSS
from collection.exporting.collection_reader import note_type_record
from collection.formats.anki.note_types import write_note_type
from core.jobs.running import run_job
from core.models import Job, Note, NoteType
from core.text.plain import fold
from core.vocabulary import NoteKind
from core.writes.writer import writing
from integrations.ankiconnect.calls import Actions, Call, Failure, Parameters

_SIDES = {"Front": "question", "Back": "answer"}


def _named(call: Call, given: Parameters) -> NoteType:
    return call.note_type(given.get("modelName", str))


def _ids_by_name(call: Call, given: Parameters) -> dict[str, int]:
    """A built-in type has no lasting id until it is first used, so it gets a small number here."""
    types = enumerate(call.note_types.items(), 1)
    return {label: note_type.source_id if note_type.pk else number for number, (label, note_type) in types}


def _templates(call: Call, given: Parameters) -> dict[str, dict[str, str]]:
    templates = _named(call, given).templates
    call.budget.spend(sum(len(each[key]) for each in templates for key in _SIDES.values()))
    return {each["name"]: {side: each[key] for side, key in _SIDES.items()} for each in templates}


def _styling(call: Call, given: Parameters) -> dict[str, str]:
    call.budget.spend(len(css := _named(call, given).css))
    return {"css": css}


def _create(call: Call, given: Parameters) -> dict[str, Any]:
    name, kind = _name(given.get("modelName", str)), NoteKind(given.get("isCloze", bool, False))
    templates = [
        {"name": _name(each.get("Name", str, f"Card {number}"))}
        | {key: _code(each, side) for side, key in _SIDES.items()}
        for number, each in enumerate(given.objects("cardTemplates"), 1)
    ]
    fields = [{"name": _name(each)} for each in given.items("inOrderFields", str)]
    design = NoteTypeChanges(name, _code(given, "css") if "css" in given else CSS, fields, templates)
    with writing(call.user):
        if fold(name) in map(fold, call.note_types):
            raise Failure("Model name already exists")
        empty = NoteType(owner=call.user, kind=kind, fields=[], templates=[])
        note_type = create_note_type(call.user, empty, design, now_ms=call.now_ms)
    return write_note_type(note_type_record(note_type), note_type.source_id, {})


def _update_templates(call: Call, given: Parameters) -> None:
    model = given.object("model")
    note_type, new = call.note_type(model.get("name", str)), model.object("templates")
    templates = []
    for ord, template in enumerate(note_type.templates):
        sides = new.object(template["name"], is_optional=True)
        changed = {
            key: code for side, key in _SIDES.items() if side in sides and (code := _code(sides, side))
        }
        templates.append({"ord": ord, "name": template["name"], **changed})
    _change(call, note_type, NoteTypeChanges(templates=templates))


def _update_styling(call: Call, given: Parameters) -> None:
    model = given.object("model")
    _change(call, call.note_type(model.get("name", str)), NoteTypeChanges(css=_code(model, "css")))


def _change(call: Call, note_type: NoteType, design: NoteTypeChanges) -> None:
    with writing(call.user) as writer:
        pk = saved_note_type(writer, note_type).pk
    outcome = change_note_type(call.user, pk, design, version=None, now_ms=call.now_ms)
    # A client expects the change at once, so a small job does not wait for a worker.
    if isinstance(outcome, Job) and not Note.objects.filter(note_type=pk)[MAX_AT_ONCE:].exists():
        run_job(outcome.pk)
        outcome.refresh_from_db()
        if outcome.error:
            raise Failure(outcome.error)


def _name(text: str) -> str:
    if not 0 < len(text.strip()) <= MAX_NAME_LENGTH:
        raise Failure(f"A name must have from 1 to {MAX_NAME_LENGTH} characters.")
    return text.strip()


def _code(given: Parameters, name: str) -> str:
    if len(code := given.get(name, str)) > MAX_CODE_LENGTH:
        raise Failure(f'"{name}" can have {MAX_CODE_LENGTH:,} characters at most')
    return code


ACTIONS: Actions = {
    "modelNames": lambda call, given: list(call.note_types),
    "modelNamesAndIds": _ids_by_name,
    "modelFieldNames": lambda call, given: _named(call, given).field_names,
    "modelTemplates": _templates,
    "modelStyling": _styling,
    "createModel": _create,
    "updateModelTemplates": _update_templates,
    "updateModelStyling": _update_styling,
}

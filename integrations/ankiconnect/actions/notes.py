"""Reads, edits, tags and deletes stored notes."""

from collections import defaultdict
from typing import Any

from collection.browsing.tags import tags_of
from collection.editing.changing_types import move_to_type
from collection.editing.notes import Content, Edit, edit_note, field_values, new_note, saved_note_type
from core.models import Card, Note, NoteType
from core.text.plain import fold
from core.undo.recording import Recorder
from core.vocabulary import NoteKind
from core.writes.writer import writing
from integrations.ankiconnect.actions.searching import found_ids
from integrations.ankiconnect.calls import Actions, Call, Failure, Parameters
from integrations.ankiconnect.files import File, attach_files
from integrations.ankiconnect.rows import (
    act,
    card_keys_of_notes,
    in_batches,
    note_with_id,
    notes_of,
    values_of,
)


def fields_of(call: Call, note: Note) -> dict[str, Any]:
    call.budget.spend(200 + sum(map(len, note.fields)))
    pairs = zip(note.note_type.field_names, note.fields, strict=False)
    return {name: {"value": value, "order": order} for order, (name, value) in enumerate(pairs)}


def _info(call: Call, given: Parameters) -> list[dict[str, Any]]:
    by_search = "query" in given and "notes" not in given
    ids = found_ids(call, given, "note__source_id") if by_search else given.items("notes", int)
    infos = []
    for notes in in_batches(call, notes_of(call).defer("folded_text").prefetch_related("note_type"), ids):
        card_ids, cards = defaultdict(list), Card.objects.live().filter(note__in=list(filter(None, notes)))
        for note_id, card_id in cards.order_by("ord").values_list("note", "source_id"):
            card_ids[note_id].append(card_id)
        infos += [_note_info(call, note, card_ids[note.pk]) if note else {} for note in notes]
    return infos


def _note_info(call: Call, note: Note, card_ids: list[int]) -> dict[str, Any]:
    return {
        "noteId": note.source_id,
        "profile": call.user.username,
        "modelName": call.label_of(note.note_type),
        "tags": note.tags.split(),
        "fields": fields_of(call, note),
        "mod": note.modified_ms // 1000,
        "cards": card_ids,
    }


def _modification_times(call: Call, given: Parameters) -> list[dict[str, int]]:
    found = values_of(notes_of(call), ids := given.items("notes", int), "modified_ms")
    return [{"noteId": each, "mod": found[each][0] // 1000} if each in found else {} for each in ids]


def _edit(call: Call, given: Parameters, *, takes_tags: bool) -> None:
    note = note_with_id(call, given.get("id", int))
    tags = given.items("tags", str) if takes_tags and "tags" in given else None
    if takes_tags and tags is None and "fields" not in given:
        raise Failure('Give "fields" or "tags".')
    stored = dict(zip(note.note_type.field_names, note.fields, strict=False))
    sent = given.texts_by_name("fields") if "fields" in given or not takes_tags else {}
    fields, files = stored | {name: value for name, value in sent.items() if name in stored}, list[File]()
    attach_files(call, given, fields, files)
    for file in files:
        file.store(call)
    _save(call, note, {name: value for name, value in fields.items() if value != stored[name]}, tags)


def _save(call: Call, note: Note, fields: dict[str, str], tags: list[str] | None) -> None:
    if fields or tags not in (None, note.tags.split()):
        edit_note(call.user, note.pk, Edit(fields, tags), now_ms=call.now_ms)


def _set_note_type(call: Call, given: Parameters) -> None:
    """Replace the note type, all fields and the tags. The cards keep their numbers."""
    given = given.object("note")
    values = {fold(name): value for name, value in given.texts_by_name("fields").items()}
    with writing(call.user) as writer:
        note, tags = note_with_id(call, given.get("id", int)), given.items("tags", str, [])
        target = saved_note_type(writer, call.note_type(given.get("modelName", str), "Model '{}' not found"))
        fields = {name: values.get(fold(name), "") for name in target.field_names}
        if note.note_type_id == target.pk:
            _save(call, note, {} if field_values(target, fields) == note.fields else fields, tags)
            return
        content = Content(new_note(target, fields, tags, call.now_ms).fields, tags)
        recorder = Recorder(call.user, call.now_ms)
        count = move_to_type(recorder, writer, {note: content}, target, _same_ords(target))
        recorder.finish(f"Changed %s to the note type “{target}”", count, "note")


def _same_ords(target: NoteType) -> dict[int, int] | None:
    return {ord: ord for ord in range(len(target.templates))} if target.kind == NoteKind.NORMAL else None


def _set_tags(call: Call, given: Parameters) -> None:
    _save(call, note_with_id(call, given.get("note", int)), {}, given.items("tags", str))


def _retag(call: Call, given: Parameters, action: str) -> None:
    cards, tags = (
        card_keys_of_notes(call, given.items("notes", int)),
        " ".join(given.items("tags", str)).split(),
    )
    act(call, action, cards if tags else [], tags)


def _delete(call: Call, given: Parameters) -> None:
    act(call, "delete", card_keys_of_notes(call, given.items("notes", int)))


def _point_to_editor(call: Call, given: Parameters) -> None:
    note = note_with_id(call, given.get("note", int))
    raise Failure(f"Open this address to edit the note: {call.site_url}/browse/?q=nid:{note.source_id}")


def _refuse_add_window(call: Call, given: Parameters) -> None:
    raise Failure(
        "srsweb cannot open a window on your computer, so nothing was added. Use the plain export instead."
    )


ACTIONS: Actions = {
    "notesInfo": _info,
    "notesModTime": _modification_times,
    "updateNoteFields": lambda call, given: _edit(call, given.object("note"), takes_tags=False),
    "updateNote": lambda call, given: _edit(call, given.object("note"), takes_tags=True),
    "updateNoteModel": _set_note_type,
    "updateNoteTags": _set_tags,
    "getNoteTags": lambda call, given: note_with_id(call, given.get("note", int)).tags.split(),
    "addTags": lambda call, given: _retag(call, given, "add_tags"),
    "removeTags": lambda call, given: _retag(call, given, "remove_tags"),
    "getTags": lambda call, given: [tag.name for tag in tags_of(call.user)],
    "deleteNotes": _delete,
    "guiEditNote": _point_to_editor,
    "guiAddCards": _refuse_add_window,
}

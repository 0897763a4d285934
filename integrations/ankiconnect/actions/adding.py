"""Checks and adds new notes."""

from collections.abc import Callable
from operator import itemgetter
from typing import Any, NamedTuple

from collection.editing.notes import field_values, insert_notes, new_note, saved_note_type
from core.basics.errors import InvalidInput, UserError
from core.collection_rules.decks import DEFAULT, ensure_deck
from core.collection_rules.notes import first_field_hash, searchable
from core.models import ChangeFeed, Deck, Note, NoteType, Tombstone
from core.text.plain import fold
from core.undo.recording import Recorder
from core.writes.writer import writing
from integrations.ankiconnect.calls import Actions, Call, Failure, Parameters
from integrations.ankiconnect.files import File, attach_files
from integrations.ankiconnect.rows import deck_named

MAX_NOTES = 5000


class _Draft(NamedTuple):
    note: Note
    deck: Deck  # This is unsaved if it is the Default deck, and the learner has none.


class _Checker:
    """Checks the notes of one action in turn. Nothing is written."""

    def __init__(self, call: Call) -> None:
        self._call, self._decks = call, dict[str, Deck | None]()
        self.files: list[File] = []
        self.accepted: dict[int, list[_Draft]] = {}  # The keys are the hashes of the first fields.

    def draft(self, given: Parameters) -> _Draft:
        """Raise UserError if the note cannot be added."""
        self._call.budget.spend()
        note_type, deck_name = self._call.note_type(given.get("modelName", str)), given.get("deckName", str)
        if not (deck := self._deck(deck_name)):
            raise Failure(f"deck was not found: {deck_name}")
        values = {fold(name): value for name, value in given.texts_by_name("fields").items()}
        fields = {name: values.get(fold(name), "") for name in note_type.field_names}
        attach_files(self._call, given, fields, self.files)
        first_field = field_values(note_type, fields)[0]
        if not (text := searchable(first_field)):
            raise Failure("cannot create note because it is empty")
        # This comes before the cards, because Yomitan asks with only the first field, which may make none.
        self._check_duplicate(
            first_field_hash(text), note_type, deck, given.object("options", is_optional=True)
        )
        try:
            return _Draft(new_note(note_type, fields, given.items("tags", str, []), self._call.now_ms), deck)
        except InvalidInput:
            raise Failure("cannot create note for unknown reason") from None

    def _deck(self, name: str) -> Deck | None:
        if name not in self._decks:
            # Anki always has this deck, so clients use it without creating it.
            default = Deck(name=DEFAULT, folded_name=fold(DEFAULT)) if fold(name) == fold(DEFAULT) else None
            self._decks[name] = deck_named(self._call, name) or default
        return self._decks[name]

    def _check_duplicate(self, text_hash: int, note_type: NoteType, deck: Deck, options: Parameters) -> None:
        scope = options.object("duplicateScopeOptions", is_optional=True)
        in_any_type, in_subdecks = (
            scope.get(name, bool, False) for name in ("checkAllModels", "checkChildren")
        )
        if options.get("allowDuplicate", bool, False):
            return
        # This query has only the conditions that the index on the first field answers.
        notes = Note.objects.owned_by(self._call.user).filter(first_field_hash=text_hash)
        rows = notes.values_list(
            "note_type",
            "note_type__replaced_by",
            "deleted_ms",
            "cards__deck__folded_name",
            "cards__deleted_ms",
        )
        places = [
            deck_name
            for type_id, later_type_id, deleted_ms, deck_name, card_deleted_ms in rows
            if deleted_ms is card_deleted_ms is None
            and (in_any_type or (later_type_id or type_id) == note_type.pk)
        ]
        for earlier in self.accepted.get(text_hash, []):
            places += [earlier.deck.folded_name] * (in_any_type or earlier.note.note_type is note_type)
        if options.get("duplicateScope", str, "") == "deck":
            within = self._deck(scope.get("deckName", str)) if "deckName" in scope else deck
            name = within.folded_name if within else None
            places = [
                each
                for each in places
                if each == name or (in_subdecks and name and f"{each}".startswith(f"{name}::"))
            ]
        if places:
            raise Failure("cannot create note because it is a duplicate")


def _notes_in(given: Parameters) -> list[Parameters]:
    if len(notes := given.objects("notes")) > MAX_NOTES:
        raise Failure(f"One action takes {MAX_NOTES:,} notes at most.")
    return notes


def _can_add_with_errors(call: Call, given: Parameters) -> list[dict[str, Any]]:
    checker, results = _Checker(call), list[dict[str, Any]]()
    for note in _notes_in(given):
        try:
            checker.files.clear()
            checker.draft(note)
            results.append({"canAdd": True})
        except UserError as error:
            results.append({"canAdd": False, "error": str(error)})
    return results


def _checked(call: Call, notes: list[Parameters]) -> tuple[list[_Draft], list[File], list[str]]:
    """Return the notes that can be added together, their files, and the errors of the others."""
    checker, drafts, errors = _Checker(call), [], []
    for note in notes:
        try:
            drafts.append(draft := checker.draft(note))
            checker.accepted.setdefault(draft.note.first_field_hash, []).append(draft)
        except UserError as error:
            errors.append(str(error))
    return drafts, checker.files, errors


def _add(call: Call, notes: list[Parameters], error_text: Callable[[list[str]], str]) -> list[int]:
    """Add all notes or none."""
    checked_at = _revision(call)
    drafts, files, errors = _checked(call, notes)
    if errors:
        raise Failure(error_text(errors))
    for file in files:
        file.store(call)
    with writing(call.user) as writer:
        if _has_changed_since(
            call, checked_at
        ):  # For example, a client has sent the same note twice at once.
            call = Call(call.user, call.budget, call.site_url)
            drafts, _, errors = _checked(call, notes)
            if errors:
                raise Failure(error_text(errors))
        types = {id(note.note_type): note.note_type for note, _ in drafts}
        saved = {key: saved_note_type(writer, note_type) for key, note_type in types.items()}
        for note, _ in drafts:
            note.note_type = saved[id(note.note_type)]
        placed = [(note, deck if deck.pk else ensure_deck(writer, deck.name)) for note, deck in drafts]
        insert_notes(writer, placed, call.now_ms)
        if drafts:
            recorder = Recorder(call.user, call.now_ms)
            recorder.record_added([note for note, _ in drafts])
            others = " and others" * (len(drafts) > 1)
            recorder.finish(f"Added %s (“{drafts[0].note.sort_text[:60]}”{others})", len(drafts), "note")
    return [note.source_id for note, _ in drafts]


def _revision(call: Call) -> int:
    return ChangeFeed.objects.filter(learner=call.user).values_list("revision", flat=True).first() or 0


def _has_changed_since(call: Call, revision: int) -> bool:
    tables: tuple[Any, ...] = (Note, NoteType, Deck, Tombstone)
    return any(table.objects.filter(owner=call.user, revision__gt=revision).exists() for table in tables)


ACTIONS: Actions = {
    "addNote": lambda call, given: _add(call, [given.object("note")], itemgetter(0))[0],
    "addNotes": lambda call, given: _add(call, _notes_in(given), str),
    "canAddNotes": lambda call, given: [each["canAdd"] for each in _can_add_with_errors(call, given)],
    "canAddNotesWithErrorDetail": _can_add_with_errors,
}

"""Find and replace in the fields of many notes."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

import re2

from collection.editing.bulk import notes_of
from collection.editing.notes import MAX_FIELD_LENGTH, Content, check_content, rewrite_notes
from core.basics.batches import batches
from core.basics.errors import InvalidInput
from core.models import Change, Note, NoteType, User
from core.rendering.cloze import ESCAPED_MARK
from core.search.limits import Deadline
from core.search.patterns import with_unicode_words
from core.search.query import within_search_limits
from core.text.characters import normalized, unescaped
from core.text.plain import counted, fold, plain_line
from core.undo.field_patches import checksum, patches_between
from core.undo.recording import Recorder
from core.writes.writer import Writer

MAX_LENGTH = 1000
MAX_CHANGED_CHARACTERS = 200_000_000
_MAX_STEPS = 10**9  # One call of RE2 cannot be interrupted, and this many steps take ten seconds at worst.
_EXTRA_SECONDS_PER_NOTE = 0.0005
_NOTES_PER_QUERY = 200
_EXAMPLES, _CONTEXT_LENGTH, _EXAMPLE_LENGTH = 5, 30, 160
# These parts of a field are not text that the learner sees: HTML, sounds, masks and the marks of a gap.
_CODE = re.compile(
    r"(<!--.*?(?:-->|\Z)|<(?:style|script)\b.*?(?:</(?:style|script)>|\Z)|<[^<>]*>|\[sound:[^\[\]]*\]"
    r"|\{\{c[\d,]+::(?:image-occlusion:(?:(?!\}\}|\{\{c).)*+)?|\}\})",
    re.S | re.I,
)
# While text is replaced, these non-characters take the place of the references to a colon or a brace.
_MARKS, _PLACEHOLDERS = ":{}", "\ufdd0\ufdd1\ufdd2"
_TO_PLACEHOLDERS = str.maketrans(_MARKS, _PLACEHOLDERS)
_TO_REFERENCES = str.maketrans(
    {each: f"&#{ord(mark)};" for each, mark in zip(_PLACEHOLDERS, _MARKS, strict=True)}
)
_GROUP = re.compile(r"\$(?:(\d)|\{(\d{1,2})\}|\$)")


class Mode(StrEnum):
    TEXT = "text"
    HTML = "html"
    REGEX = "regex"


class Replacement:
    def __init__(
        self, find: str, replace: str, field: str = "", mode: str = Mode.TEXT, match_case: bool = False
    ) -> None:
        """Raise InvalidInput if the pattern cannot be used. Without `field`, all fields are searched."""
        self.find, self.replace, self.field, self.mode = normalized(find), replace, field, mode
        self._regex = self._compiled(match_case)

    def _compiled(self, match_case: bool) -> Any:
        options = re2.Options()
        options.log_errors, options.case_sensitive = False, match_case
        try:
            regex = re2.compile(self._pattern(), options)
        except re2.error as error:
            cause = error.args[0].decode(errors="replace").partition(":")[0]
            raise InvalidInput("replacement", f"This regular expression cannot be used: {cause}.") from None
        numbers = (int(one or two or 0) for one, two in _GROUP.findall(self.replace))
        if self.mode == Mode.REGEX and (highest := max(numbers, default=0)) > regex.groups:
            raise InvalidInput("replacement", f"The regular expression has no group for ${highest}.")
        return regex

    def _pattern(self) -> str:
        if self.mode == Mode.REGEX:
            return with_unicode_words(self.find)
        if self.mode == Mode.HTML:
            return str(re2.escape(self.find))
        # Editors store some typed spaces as no-break spaces, which look the same.
        other_forms = dict(zip(f" {_MARKS}", f"\xa0{_PLACEHOLDERS}", strict=True))
        return "".join(
            f"[{other_forms[each]}{each}]" if each in other_forms else re2.escape(each) for each in self.find
        )

    def applied_to(self, value: str, deadline: Deadline) -> str:
        if len(value) * self._regex.programsize > _MAX_STEPS:
            raise InvalidInput("replacement", "A field is too long for this search. Make the search simpler.")
        if self.mode != Mode.TEXT:
            return self._replaced(value, deadline)
        pieces = _CODE.split(value)
        for index in range(0, len(pieces), 2):
            text = unescaped(ESCAPED_MARK.sub(_placeholder, pieces[index]))
            if text and (new := self._replaced(text, deadline)) != text:
                pieces[index] = (
                    html.escape(new, quote=False).replace("\xa0", "&nbsp;").translate(_TO_REFERENCES)
                )
        return "".join(pieces)

    def _replaced(self, text: str, deadline: Deadline) -> str:
        pieces: list[str] = []
        end, length = 0, len(text)
        deadline.check()
        for found in self._regex.finditer(text):
            deadline.check()
            if pieces and found.end() == end:
                continue  # RE2 also finds an empty match where the last match ended.
            pieces += [text[end : found.start()], new := self._new_text(found)]
            end = found.end()
            if (length := length + len(new) - len(found[0])) > max(len(text), MAX_FIELD_LENGTH):
                raise InvalidInput(
                    "replacement", f"A field can have {MAX_FIELD_LENGTH:,} characters at most."
                )
        return normalized("".join([*pieces, text[end:]])).replace("\x1f", "") if pieces else text

    def _new_text(self, found: Any) -> str:
        if self.mode == Mode.TEXT and not set(_PLACEHOLDERS).isdisjoint(found[0]):
            return self.replace.translate(_TO_PLACEHOLDERS)
        if self.mode != Mode.REGEX:
            return self.replace
        return _GROUP.sub(
            lambda each: found[int(each[1] or each[2])] or "" if each.lastindex else "$", self.replace
        )


def _placeholder(reference: re.Match[str]) -> str:
    return unescaped(reference[0]).translate(_TO_PLACEHOLDERS)


class Example(NamedTuple):
    field: str
    before: str
    after: str


@dataclass
class ReplacementPlan:
    """What a replacement does. The preview shows this, and `replace` carries it out."""

    # For each note that changes, this has the checksum of its present fields, and its new fields.
    new_fields: dict[int, tuple[str, list[str]]] = field(default_factory=dict)
    notes_left: int = 0  # These notes would have no card afterwards.
    examples: list[Example] = field(default_factory=list)

    @property
    def notes(self) -> int:
        return len(self.new_fields)


def plan_replacement(user: User, card_ids: Sequence[int], replacement: Replacement) -> ReplacementPlan:
    """Work out the new fields. This holds no lock, so a slow pattern holds up nobody else."""
    note_ids, plan, length = notes_of(card_ids), ReplacementPlan(), 0
    deadline = Deadline(_EXTRA_SECONDS_PER_NOTE * len(note_ids))
    with within_search_limits(user, deadline):
        for note in _notes(user, note_ids):
            names = note.note_type.field_names
            values = [
                replacement.applied_to(value, deadline)
                if fold(replacement.field) in ("", fold(name))
                else value
                for name, value in zip(names, note.fields, strict=False)
            ]
            if values == note.fields:
                continue
            try:
                check_content(note, Content(values))
            except InvalidInput:
                plan.notes_left += 1
                continue
            if (length := length + sum(map(len, values))) > MAX_CHANGED_CHARACTERS:
                raise InvalidInput(
                    "replacement", "These notes have too much text for one step. Choose fewer."
                )
            plan.new_fields[note.pk] = checksum(note.fields), values
            if len(plan.examples) < _EXAMPLES:
                plan.examples.append(_example(names, note.fields, values, replacement.mode))
    return plan


def replace(recorder: Recorder, card_ids: Sequence[int], replacement: Replacement) -> Change:
    plan, edited_meanwhile = plan_replacement(recorder.user, card_ids, replacement), 0

    def work(writer: Writer, notes: list[Note]) -> int:
        nonlocal edited_meanwhile
        planned = ((note, *plan.new_fields[note.pk]) for note in notes)
        contents = {
            note: Content(values) for note, before, values in planned if checksum(note.fields) == before
        }
        edited_meanwhile += len(notes) - len(contents)
        return rewrite_notes(recorder, writer, contents)

    count = recorder.in_chunks(Note.objects.live().prefetch_related("note_type"), list(plan.new_fields), work)
    left = (
        f", and left {counted(edited_meanwhile, 'note')} that you edited meanwhile"
        if edited_meanwhile
        else ""
    )
    return recorder.finish(f"Changed %s by replacing “{replacement.find[:60]}”{left}", count, "note")


def _notes(user: User, note_ids: Sequence[int]) -> Iterator[Note]:
    types = NoteType.objects.owned_by(user).in_bulk()
    for batch in batches(note_ids, _NOTES_PER_QUERY):
        for note in Note.objects.filter(pk__in=batch).only("note_type", "fields", "tags").order_by("pk"):
            note.note_type = types.get(note.note_type_id) or note.note_type
            yield note


def _example(names: Sequence[str], before: Sequence[str], after: Sequence[str], mode: str) -> Example:
    """Return the first field that changes, from a little before the place where it does."""
    name, old, new = next(each for each in zip(names, before, after, strict=False) if each[1] != each[2])
    if mode == Mode.TEXT:
        old, new = plain_line(old), plain_line(new)
    start = max(0, patches_between([old], [new])[0][0] - _CONTEXT_LENGTH)
    end = start + _EXAMPLE_LENGTH
    return Example(
        name, *("…" * bool(start) + text[start:end] + "…" * (len(text) > end) for text in (old, new))
    )

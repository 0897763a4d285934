"""Search terms that match a note's fields and tags.

Patterns that SQLite and PostgreSQL would evaluate differently, or too slowly, are matched in Python.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

from django.db.models import Q
from django.db.models.lookups import Exact

from core.collection_rules.notes import first_field_hash, searchable
from core.models import Note, NoteType
from core.models.indexes import FirstField
from core.models.lookups import id_in
from core.search.card_terms import note_types_with_ids
from core.search.context import SearchContext
from core.search.matching import Regex
from core.search.patterns import WORD_CHARACTERS, Wildcards, regex_matcher
from core.search.syntax import Term
from core.text.accents import without_accents
from core.text.plain import fold

# This maps the id of each note type to the indexes of the fields to test.
_Fields = dict[int, list[int]]

_CLOZE_MARKUP = re.compile(r"\{\{c[\d,]+::|(?:::[^{}:]*)?\}\}")
_WHOLE_WORD = f"(?:^|[^{WORD_CHARACTERS}])%s(?:$|[^{WORD_CHARACTERS}])"
_WHOLE_TAG = "^%s(?:$|::)"
# Case folding turns ß into "ss", and the small iota below a Greek letter into a whole iota.
_LENGTHENED_BY_FOLDING = re.compile("[ß\u0345\u1f80-\u1ffc]")
_MAY_BE_LENGTHENED = Q(folded_text__like="%ss%") | Q(folded_text__like="%\u03b9%")


def text(term: Term, scope: SearchContext) -> Q:
    pattern = Wildcards(term)
    candidates = Q(folded_text__like=f"%{pattern.like}%")
    # LIKE alone decides, unless it tests only the start of the pattern or the note type excludes some fields
    # from searches.
    in_python = {
        each.pk: indexes
        for each in scope.note_types
        if len(indexes := _searchable_fields(each)) < len(each.fields) or not pattern.like_is_complete
    }
    found = _match(scope, pattern.matcher("%s"), in_python, candidates) if in_python else Q(pk__in=[])
    if pattern.like_is_complete:
        # With a subquery, the database tests each note once instead of once for each of its cards.
        notes = Note.objects.owned_by(scope.user).filter(candidates)
        found |= Q(note__in=notes.exclude(note_type__in=in_python))
    return found


def whole_word(term: Term, scope: SearchContext) -> Q:
    pattern = Wildcards(term)
    matches = pattern.matcher(_WHOLE_WORD, one=r"\S")
    return _match(scope, matches, _searchable_fields_by_type(scope), Q(folded_text__like=f"%{pattern.like}%"))


def ignoring_accents(term: Term, scope: SearchContext) -> Q:
    return _match_without_accents(term, scope, term.value, "%s", _searchable_fields_by_type(scope))


def without_cloze_markup(term: Term, scope: SearchContext) -> Q:
    matches, fields = Wildcards(term).matcher("%s"), _searchable_fields_by_type(scope)
    return _match(scope, matches, fields, prepare=lambda values: [_CLOZE_MARKUP.sub("", v) for v in values])


def regex(term: Term, scope: SearchContext) -> Q:
    matches, fields = regex_matcher(term, term.value), _searchable_fields_by_type(scope)
    return _match(scope, matches, fields, raw=True, prepare=lambda values: ["\x1f".join(values)])


def field(term: Term, scope: SearchContext) -> Q:
    is_named = Wildcards(term, term.key).matcher()
    fields = {
        note_type.pk: indexes
        for note_type in scope.note_types
        if (indexes := [index for index, name in enumerate(note_type.field_names) if is_named(fold(name))])
    }
    prefix, rest = term.value[:3].lower(), term.value[3:]
    if prefix == "re:":
        return _match(scope, regex_matcher(term, rest), fields, raw=True)
    if prefix == "nc:":
        return _match_without_accents(term, scope, rest, "^%s$", fields)
    pattern = Wildcards(term)
    matches, found = pattern.matcher(), Q(pk__in=[])
    if pattern.literal is not None and (first := {pk: [0] for pk in fields if fields[pk] == [0]}):
        # An index finds these notes. Dictionary add-ons send such a search for each word that is looked up.
        same_start = Q(Exact(FirstField("folded_text"), pattern.literal[: FirstField.LENGTH]))
        found = _match(scope, matches, first, same_start)
        fields = {pk: fields[pk] for pk in fields.keys() - first.keys()}
    if fields:
        found |= _match(scope, matches, fields, Q(folded_text__like=f"%\x1f{pattern.like}\x1f%"))
    return found


def duplicates(term: Term, scope: SearchContext) -> Q:
    """Match `dupe:ID,TEXT`: the notes of a note type whose first field has exactly this text."""
    type_id, comma, first_field = term.value.partition(",")
    if not comma:
        raise term.error(
            "“dupe:” must be followed by a note type’s id, a comma and the text of the first field"
        )
    unescaped = re.sub(r'\\([\\"“”])', r"\1", first_field)
    of_the_type = id_in("note__note_type", note_types_with_ids(term, scope, type_id))
    return of_the_type & Q(note__first_field_hash=first_field_hash(searchable(unescaped)))


def tag(term: Term, scope: SearchContext) -> Q:
    if term.value.lower() == "none":
        return Q(note__tags="")
    if term.value == "*":
        return Q(note__isnull=False)  # As in Anki, this includes notes without tags.
    notes, prefix, rest = Note.objects.owned_by(scope.user), term.value[:3].lower(), term.value[3:]
    if prefix == "re:":
        matches = regex_matcher(term, rest)
    elif prefix == "nc:":
        matches = Wildcards(term, rest, _folded_without_accents).matcher(_WHOLE_TAG)
    else:
        pattern = Wildcards(term)
        matches, notes = pattern.matcher(_WHOLE_TAG), notes.filter(folded_tags__like=f"% {pattern.like}%")
        if pattern.like_is_complete and pattern.literal and " " not in pattern.literal:
            itself, child = (Q(folded_tags__like=f"% {pattern.like}{end}%") for end in (" ", "::"))
            return Q(note__in=notes.filter(itself | child))
    rows = list(notes.values_list("pk", "folded_tags"))
    names = {name for _, tags in rows for name in tags.split()}
    texts = ((name, without_accents(name) if prefix == "nc:" else name) for name in names)
    wanted = matches.matching_keys(texts, scope.deadline.seconds_left)
    return id_in("note", [pk for pk, tags in rows if not wanted.isdisjoint(tags.split())])


def _searchable_fields(note_type: NoteType) -> list[int]:
    return [index for index, each in enumerate(note_type.fields) if not each.get("unsearched")]


def _searchable_fields_by_type(scope: SearchContext) -> _Fields:
    return {note_type.pk: _searchable_fields(note_type) for note_type in scope.note_types}


def _folded_without_accents(value: str) -> str:
    return without_accents(fold(value))


def _match_without_accents(term: Term, scope: SearchContext, value: str, around: str, fields: _Fields) -> Q:
    """Match "Straße" both as "strasse", like other terms, and as "strase", like Anki.

    The stored text is case-folded, so the second form is made from the fields themselves.
    """
    term_is_lengthened = _LENGTHENED_BY_FOLDING.search(value)

    def unfolded(values: list[str]) -> list[str]:
        differing = values if term_is_lengthened else filter(_LENGTHENED_BY_FOLDING.search, values)
        return [without_accents(searchable(each)) for each in differing]

    as_folded, as_written = (
        Wildcards(term, value, form).matcher(around) for form in (_folded_without_accents, without_accents)
    )
    candidates = None if term_is_lengthened else _MAY_BE_LENGTHENED
    found = _match(scope, as_folded, fields, prepare=lambda values: list(map(without_accents, values)))
    return found | _match(scope, as_written, fields, candidates, raw=True, prepare=unfolded)


def _match(
    scope: SearchContext,
    matches: Regex,
    fields: _Fields,
    candidates: Q | None = None,
    *,
    raw: bool = False,
    prepare: Callable[[list[str]], list[str]] = list,
) -> Q:
    """Test notes in Python, and return a condition for those with a matching field.

    `candidates` narrows the notes in SQL first. Fields are read as case-folded plain text, or as HTML if
    `raw` is set. `prepare` turns a note's fields into the texts to test.
    """
    notes = Note.objects.owned_by(scope.user).live().filter(candidates or Q(), note_type__in=fields)
    rows: Any = notes.values_list("pk", "note_type", "fields" if raw else "folded_text").iterator()

    def texts() -> Iterator[tuple[int, str]]:
        for pk, note_type, content in rows:
            values = content if raw else content.split("\x1f")[1:-1]
            for value in prepare([values[index] for index in fields[note_type] if index < len(values)]):
                yield pk, value

    # After an interruption, SQLite refuses all queries until the open one is closed.
    with closing(rows):
        return id_in("note", list(matches.matching_keys(texts(), scope.deadline.seconds_left)))

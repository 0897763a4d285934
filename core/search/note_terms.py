"""Search terms that match a note's fields and tags.

Patterns that SQLite and PostgreSQL would evaluate differently are matched in Python.
"""

import re
import time
from collections.abc import Callable

from django.db.models import Q

from core.models import Note, NoteType
from core.search.context import MAX_SECONDS, SearchContext
from core.search.patterns import WORD_CHARACTERS, Matcher, Wildcards, regex_matcher
from core.search.sql import id_in
from core.search.syntax import Term
from core.text.characters import normalized
from core.text.plain import fold

_CLOZE_MARKUP = re.compile(r"\{\{c[\d,]+::|(?:::[^{}:]*)?\}\}")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u3099\u309a]")
_WHOLE_WORD = f"(?:^|[^{WORD_CHARACTERS}])%s(?:$|[^{WORD_CHARACTERS}])"


def text(term: Term, scope: SearchContext) -> Q:
    pattern = Wildcards(term)
    # With a subquery, the database tests each note once instead of once for each of its cards.
    found = Q(note__in=Note.objects.owned_by(scope.user).filter(folded_text__like=f"%{pattern.like}%"))
    # Notes whose type excludes some fields from searches have to be matched field by field in Python.
    if not (
        partly_searched := [
            each for each in scope.note_types if len(_searchable_fields(each)) < len(each.fields)
        ]
    ):
        return found
    fields = {note_type.pk: _searchable_fields(note_type) for note_type in partly_searched}
    return (found & ~Q(note__note_type__in=partly_searched)) | _match_in_python(
        term, scope, pattern.matcher("%s"), fields, pattern.like
    )


def whole_word(term: Term, scope: SearchContext) -> Q:
    pattern = Wildcards(term)
    return _match_in_python(
        term, scope, pattern.matcher(_WHOLE_WORD, one=r"\S"), _searchable_fields_by_type(scope), pattern.like
    )


def without_accents(term: Term, scope: SearchContext) -> Q:
    matches = Wildcards(term, _strip_accents(term.value)).matcher("%s")
    return _match_in_python(
        term, scope, lambda field: matches(_strip_accents(field)), _searchable_fields_by_type(scope)
    )


def without_cloze_markup(term: Term, scope: SearchContext) -> Q:
    matches = Wildcards(term).matcher("%s")
    return _match_in_python(
        term, scope, lambda field: matches(_CLOZE_MARKUP.sub("", field)), _searchable_fields_by_type(scope)
    )


def regex(term: Term, scope: SearchContext) -> Q:
    return _match_in_python(
        term, scope, regex_matcher(term, term.value), _searchable_fields_by_type(scope), raw=True, joined=True
    )


def field(term: Term, scope: SearchContext) -> Q:
    is_named = Wildcards(term, term.key).matcher()
    fields = {
        note_type.pk: indexes
        for note_type in scope.note_types
        if (indexes := [index for index, name in enumerate(note_type.field_names) if is_named(fold(name))])
    }
    prefix, rest = term.value[:3].lower(), term.value[3:]
    if prefix == "re:":
        return _match_in_python(term, scope, regex_matcher(term, rest), fields, raw=True)
    if prefix == "nc:":
        matches = Wildcards(term, _strip_accents(rest)).matcher()
        return _match_in_python(term, scope, lambda value: matches(_strip_accents(value)), fields)
    pattern = Wildcards(term)
    return _match_in_python(term, scope, pattern.matcher(), fields, f"\x1f{pattern.like}\x1f")


def tag(term: Term, scope: SearchContext) -> Q:
    if term.value.lower() == "none":
        return Q(note__tags="")
    notes = Note.objects.owned_by(scope.user)
    if term.value[:3].lower() == "re:":
        has_tag = regex_matcher(term, term.value[3:])
    else:
        pattern = Wildcards(term)
        has_tag = pattern.matcher("^%s(?:$|::)")
        notes = notes.filter(folded_tags__like=f"% {pattern.like}%")
    rows = list(notes.values_list("pk", "folded_tags"))
    in_time = _deadline_check(term, scope)
    wanted = {
        name for name in {name for _, tags in rows for name in tags.split()} if in_time() and has_tag(name)
    }
    return id_in("note", [pk for pk, tags in rows if not wanted.isdisjoint(tags.split())])


def _searchable_fields(note_type: NoteType) -> list[int]:
    return [index for index, each in enumerate(note_type.fields) if not each.get("unsearched")]


def _searchable_fields_by_type(scope: SearchContext) -> dict[int, list[int]]:
    return {note_type.pk: _searchable_fields(note_type) for note_type in scope.note_types}


def _strip_accents(value: str) -> str:
    return value if value.isascii() else normalized(_ACCENTS.sub("", normalized(value, "NFKD")))


def _match_in_python(
    term: Term,
    scope: SearchContext,
    matches: Matcher,
    fields: dict[int, list[int]],
    like: str = "",
    *,
    raw: bool = False,
    joined: bool = False,
) -> Q:
    """Test notes in Python, and return a condition for those with a matching field.

    `fields` maps each note type's id to the indexes of the fields to test. `like` is a LIKE pattern that
    narrows the candidates in SQL first. Fields are tested as case-folded plain text, or as HTML if `raw` is
    set. With `joined`, a note's fields are tested as one string.
    """
    notes = Note.objects.owned_by(scope.user).live().filter(note_type__in=fields)
    notes = notes.filter(folded_text__like=f"%{like}%") if like else notes
    found, in_time = [], _deadline_check(term, scope)
    for pk, note_type, content in notes.values_list(
        "pk", "note_type", "fields" if raw else "folded_text"
    ).iterator():
        values = content if raw else content.split("\x1f")[1:-1]
        values = [values[index] for index in fields[note_type] if index < len(values)]
        if in_time() and any(map(matches, ["\x1f".join(values)] if joined else values)):
            found.append(pk)
    return id_in("note", found)


def _deadline_check(term: Term, scope: SearchContext) -> Callable[[], bool]:
    """Return a function that raises a search error after the deadline, and returns True until then."""

    def in_time() -> bool:
        if time.monotonic() > scope.deadline:
            raise term.error(f"The search was stopped after {MAX_SECONDS} seconds. Make it simpler")
        return True

    return in_time

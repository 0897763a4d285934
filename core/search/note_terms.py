"""Terms about a note's fields and tags. What SQL cannot match alike on both databases is matched here."""

import re
import time
from collections.abc import Callable

from django.db.models import Q

from core.models import Note, NoteType
from core.search.patterns import WORD_CHARACTERS, Matcher, Wildcards, regex_matcher
from core.search.scope import MAX_SECONDS, Scope
from core.search.sql import among
from core.search.syntax import Term
from core.text.characters import normalized
from core.text.plain import fold

_CLOZE_MARKS = re.compile(r"\{\{c[\d,]+::|(?:::[^{}:]*)?\}\}")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u3099\u309a]")
_WHOLE_WORD = f"(?:^|[^{WORD_CHARACTERS}])%s(?:$|[^{WORD_CHARACTERS}])"


def text(term: Term, scope: Scope) -> Q:
    pattern = Wildcards(term)
    # Each note is looked at once, and not once for each of its cards.
    found = Q(note__in=Note.objects.owned_by(scope.user).filter(folded_text__like=f"%{pattern.like}%"))
    if not (special := [each for each in scope.note_types if len(_searched(each)) < len(each.fields)]):
        return found
    fields = {note_type.pk: _searched(note_type) for note_type in special}
    return (found & ~Q(note__note_type__in=special)) | _scan(
        term, scope, pattern.matcher("%s"), fields, pattern.like
    )


def whole_word(term: Term, scope: Scope) -> Q:
    pattern = Wildcards(term)
    return _scan(term, scope, pattern.matcher(_WHOLE_WORD, one=r"\S"), _all_searched(scope), pattern.like)


def without_accents(term: Term, scope: Scope) -> Q:
    matches = Wildcards(term, _strip_accents(term.value)).matcher("%s")
    return _scan(term, scope, lambda field: matches(_strip_accents(field)), _all_searched(scope))


def without_cloze_marks(term: Term, scope: Scope) -> Q:
    matches = Wildcards(term).matcher("%s")
    return _scan(term, scope, lambda field: matches(_CLOZE_MARKS.sub("", field)), _all_searched(scope))


def regex(term: Term, scope: Scope) -> Q:
    return _scan(term, scope, regex_matcher(term, term.value), _all_searched(scope), raw=True, joined=True)


def field(term: Term, scope: Scope) -> Q:
    is_named = Wildcards(term, term.key).matcher()
    fields = {
        note_type.pk: indexes
        for note_type in scope.note_types
        if (indexes := [index for index, name in enumerate(note_type.field_names) if is_named(fold(name))])
    }
    prefix, rest = term.value[:3].lower(), term.value[3:]
    if prefix == "re:":
        return _scan(term, scope, regex_matcher(term, rest), fields, raw=True)
    if prefix == "nc:":
        matches = Wildcards(term, _strip_accents(rest)).matcher()
        return _scan(term, scope, lambda value: matches(_strip_accents(value)), fields)
    pattern = Wildcards(term)
    return _scan(term, scope, pattern.matcher(), fields, f"\x1f{pattern.like}\x1f")


def tag(term: Term, scope: Scope) -> Q:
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
    in_time = _watch(term, scope)
    wanted = {
        name for name in {name for _, tags in rows for name in tags.split()} if in_time() and has_tag(name)
    }
    return among("note", [pk for pk, tags in rows if not wanted.isdisjoint(tags.split())])


def _searched(note_type: NoteType) -> list[int]:
    return [index for index, each in enumerate(note_type.fields) if not each.get("unsearched")]


def _all_searched(scope: Scope) -> dict[int, list[int]]:
    return {note_type.pk: _searched(note_type) for note_type in scope.note_types}


def _strip_accents(value: str) -> str:
    return value if value.isascii() else normalized(_ACCENTS.sub("", normalized(value, "NFKD")))


def _scan(
    term: Term,
    scope: Scope,
    matches: Matcher,
    fields: dict[int, list[int]],
    like: str = "",
    *,
    raw: bool = False,
    joined: bool = False,
) -> Q:
    """Notes of which one of the `fields`, by note type, matches: as folded text, or `raw` as HTML."""
    notes = Note.objects.owned_by(scope.user).live().filter(note_type__in=fields)
    notes = notes.filter(folded_text__like=f"%{like}%") if like else notes
    found, in_time = [], _watch(term, scope)
    for pk, note_type, content in notes.values_list(
        "pk", "note_type", "fields" if raw else "folded_text"
    ).iterator():
        values = content if raw else content.split("\x1f")[1:-1]
        values = [values[index] for index in fields[note_type] if index < len(values)]
        if in_time() and any(map(matches, ["\x1f".join(values)] if joined else values)):
            found.append(pk)
    return among("note", found)


def _watch(term: Term, scope: Scope) -> Callable[[], bool]:
    def in_time() -> bool:
        if time.monotonic() > scope.deadline:
            raise term.error(f"The search was stopped after {MAX_SECONDS} seconds. Make it simpler")
        return True

    return in_time

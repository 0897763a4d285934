"""Search terms that match a card's deck, preset, note type, template, flag, id or state."""

import re
from collections import defaultdict

from django.db.models import Q

from core.models.lookups import id_in
from core.search.context import SearchContext
from core.search.patterns import Wildcards
from core.search.syntax import Term
from core.text.plain import fold
from core.vocabulary import Burial, NoteKind, Phase

_IDS = re.compile(r"[0-9]{1,18}(?:,[0-9]{1,18})*")


def deck(term: Term, scope: SearchContext) -> Q:
    matches = Wildcards(term).matcher("^%s(?:$|::)")
    found = [each.pk for each in scope.decks if matches(each.folded_name)]
    if term.value == "current" and not found:
        raise term.error("There is no current deck here. Give the deck’s name")
    return id_in("deck", found)


def deck_ids(term: Term, scope: SearchContext) -> Q:
    """Match the cards of these decks, without their subdecks."""
    if unknown := set(ids := _ids(term, term.value)) - {each.pk for each in scope.decks}:
        raise term.error(f"No deck has the id {min(unknown)}. Anki’s deck ids are not kept, so use deck:")
    return id_in("deck", ids)


def preset(term: Term, scope: SearchContext) -> Q:
    matches = Wildcards(term).matcher()
    return id_in("deck", [each.pk for each in scope.decks if matches(fold(each.preset.name))])


def note_type(term: Term, scope: SearchContext) -> Q:
    matches = Wildcards(term).matcher()
    return id_in("note__note_type", [each.pk for each in scope.note_types if matches(fold(each.name))])


def note_type_ids(term: Term, scope: SearchContext) -> Q:
    return id_in("note__note_type", note_types_with_ids(term, scope, term.value))


def note_types_with_ids(term: Term, scope: SearchContext, text: str) -> list[int]:
    """Return the primary keys of the note types that have one of these ids, in srsweb or in Anki."""
    ids = set(_ids(term, text))
    if unknown := ids - {known for each in scope.note_types for known in (each.pk, each.source_id)}:
        raise term.error(f"No note type has the id {min(unknown)}. To search by its name, use note:")
    return [each.pk for each in scope.note_types if ids & {each.pk, each.source_id}]


def custom_data(term: Term, scope: SearchContext) -> Q:
    raise term.error("Cards have no custom data here, so has-cd:, prop:cdn: and prop:cds: are not supported")


def template(term: Term, scope: SearchContext) -> Q:
    if re.fullmatch(r"[0-9]{1,4}", term.value):
        return Q(ord=max(0, int(term.value) - 1))
    # Note types share a condition where they can, because PostgreSQL is slow to plan many alternatives.
    matches, types_by_ords = Wildcards(term).matcher(), defaultdict(list)
    for each in scope.note_types:
        if ords := tuple(ord for ord, entry in enumerate(each.templates) if matches(fold(entry["name"]))):
            types_by_ords[ords if each.kind == NoteKind.NORMAL else None].append(each.pk)
    found = Q(pk__in=[])
    for some_ords, type_ids in types_by_ords.items():
        found |= id_in("note__note_type", type_ids) & (id_in("ord", list(some_ords)) if some_ords else Q())
    return found


def flag(term: Term, scope: SearchContext) -> Q:
    if term.value not in tuple("01234567"):
        raise term.error("A flag is a number from 1 to 7, or 0 for none")
    return Q(flag=int(term.value))


def card_ids(term: Term, scope: SearchContext) -> Q:
    """Match cards by their id in srsweb or by the id that they had in Anki."""
    return id_in("pk", ids := _ids(term, term.value)) | id_in("source_id", ids)


def note_ids(term: Term, scope: SearchContext) -> Q:
    """Match notes by their id in srsweb or in Anki."""
    ids = _ids(term, term.value)
    return id_in("note", ids) | id_in("source_note_id", ids) | id_in("note__source_id", ids)


def _ids(term: Term, text: str) -> list[int]:
    if not _IDS.fullmatch(text):
        raise term.error("Give ids as numbers with commas between them")
    return [int(number) for number in text.split(",")]


def state(term: Term, scope: SearchContext) -> Q:
    buried = Q(buried_until_day__gt=scope.today, suspended=False)
    soon_ms = scope.now_ms + scope.user.learn_ahead_minutes * 60_000
    reading = id_in("deck", [each.pk for each in scope.decks if each.is_reading])
    states = {
        "new": ~reading & Q(phase=Phase.NEW),
        "learn": ~reading & (Q(phase=Phase.LEARNING) | Q(phase=Phase.RELEARNING)),
        "review": ~reading & (Q(phase=Phase.REVIEW) | Q(phase=Phase.RELEARNING)),
        "reading": reading,
        "due": ~reading
        & not_suspended_or_buried(scope)
        & (Q(due_day__lte=scope.today) | Q(due_ms__lte=soon_ms)),
        "suspended": Q(suspended=True),
        "buried": buried,
        "buried-sibling": buried & Q(burial=Burial.AS_SIBLING),
        "buried-manually": buried & Q(burial=Burial.BY_HAND),
    }
    if term.value.lower() not in states:
        raise term.error(f"“is:” must be followed by one of {', '.join(states)}")
    return states[term.value.lower()]


def not_suspended_or_buried(scope: SearchContext) -> Q:
    return Q(suspended=False, buried_until_day__lte=scope.today)

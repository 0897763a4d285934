"""Search terms that match a card's deck, preset, note type, template, flag, id or state."""

import re

from django.db.models import Q

from core.search.context import SearchContext
from core.search.patterns import Wildcards
from core.search.sql import id_in
from core.search.syntax import Term
from core.text.plain import fold
from core.vocabulary import Burial, NoteKind, Phase

_IDS = re.compile(r"[0-9]{1,18}(?:,[0-9]{1,18})*")


def deck(term: Term, scope: SearchContext) -> Q:
    matches = Wildcards(term).matcher("^%s(?:$|::)")
    return id_in("deck", [each.pk for each in scope.decks if matches(each.folded_name)])


def preset(term: Term, scope: SearchContext) -> Q:
    matches = Wildcards(term).matcher()
    return id_in("deck", [each.pk for each in scope.decks if matches(fold(each.preset.name))])


def note_type(term: Term, scope: SearchContext) -> Q:
    matches = Wildcards(term).matcher()
    return Q(note__note_type__in=[each.pk for each in scope.note_types if matches(fold(each.name))])


def template(term: Term, scope: SearchContext) -> Q:
    if re.fullmatch(r"[0-9]{1,4}", term.value):
        return Q(ord=int(term.value) - 1)
    matches, found = Wildcards(term).matcher(), Q(pk__in=[])
    for each in scope.note_types:
        if ords := [ord for ord, entry in enumerate(each.templates) if matches(fold(entry["name"]))]:
            found |= Q(note__note_type=each.pk) & (Q(ord__in=ords) if each.kind == NoteKind.NORMAL else Q())
    return found


def flag(term: Term, scope: SearchContext) -> Q:
    if term.value not in tuple("01234567"):
        raise term.error("A flag is a number from 1 to 7, or 0 for none")
    return Q(flag=int(term.value))


def card_ids(term: Term, scope: SearchContext) -> Q:
    """Match cards by their id in srsweb or by the id that they had in Anki."""
    return id_in("pk", ids := _ids(term)) | id_in("source_id", ids)


def note_ids(term: Term, scope: SearchContext) -> Q:
    """Match notes by their id in srsweb or in Anki. Anki's note id is the note's creation time."""
    return id_in("note", ids := _ids(term)) | id_in("source_note_id", ids) | id_in("note__created_ms", ids)


def _ids(term: Term) -> list[int]:
    if not _IDS.fullmatch(term.value):
        raise term.error("Give ids as numbers with commas between them")
    return [int(number) for number in term.value.split(",")]


def state(term: Term, scope: SearchContext) -> Q:
    buried = Q(buried_until_day__gt=scope.today, suspended=False)
    soon_ms = scope.now_ms + scope.user.learn_ahead_minutes * 60_000
    reading = Q(deck__in=[each.pk for each in scope.decks if each.is_reading])
    states = {
        "new": ~reading & Q(phase=Phase.NEW),
        "learn": ~reading & Q(phase__in=[Phase.LEARNING, Phase.RELEARNING]),
        "review": ~reading & Q(phase__in=[Phase.REVIEW, Phase.RELEARNING]),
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
        raise term.error(f"After is: comes one of {', '.join(states)}")
    return states[term.value.lower()]


def not_suspended_or_buried(scope: SearchContext) -> Q:
    return Q(suspended=False, buried_until_day__lte=scope.today)

"""Runs the searches of clients, some of which mean a little more or less than ours."""

import re
from dataclasses import replace

from django.db.models import Q

from core.collection_rules.notes import searchable
from core.models import Card, Note
from core.models.lookups import id_in
from core.search import note_terms
from core.search.context import SearchContext
from core.search.query import names_a_field, search_card_ids
from core.search.syntax import Term
from integrations.ankiconnect.calls import Actions, Call, Parameters
from scheduling.card_state.searching import search_context

_ID_COLUMNS = {"nid": "note", "cid": "pk"}


def found_ids(call: Call, given: Parameters, column: str) -> list[int]:
    """Return the ids in `column` of the cards that match `query`, in ascending order."""
    if "query" not in given:
        return []
    scope = replace(search_context(call.user, call.now_ms), special_terms=_special_term)
    cards = Card.objects.filter(id_in("pk", search_card_ids(given.get("query", str), scope)))
    ids = sorted(set(cards.values_list(column, flat=True)))
    call.budget.spend(15 * len(ids))
    return ids


def _special_term(term: Term, scope: SearchContext) -> Q | None:
    key = (term.key or "").lower()
    if key in _ID_COLUMNS and re.fullmatch(r"-?[0-9]{1,18}(?:,-?[0-9]{1,18})*", term.value):
        # These are only ever Anki's ids, and Yomitan asks for -1 when it has none.
        rows = (Note if key == "nid" else Card).objects.owned_by(scope.user)
        ids = rows.filter(id_in("source_id", list(map(int, term.value.split(","))))).values_list(
            "pk", flat=True
        )
        return id_in(_ID_COLUMNS[key], list(ids))
    if key == "deck" and term.value == "current":
        return id_in("deck", [deck.pk for deck in scope.decks if deck.folded_name == "current"])
    if names_a_field(term) and term.value[:3].lower() not in ("re:", "nc:"):
        # Yomitan sends a field's HTML, and does not escape a backslash in it. We search a field's text.
        text = re.sub(
            r'\\(["“”*_:()\\-])|\\', lambda found: found[0] if found[1] else r"\\", searchable(term.value)
        )
        return note_terms.field(replace(term, value=text), scope)
    return None


ACTIONS: Actions = {
    "findNotes": lambda call, given: found_ids(call, given, "note__source_id"),
    "findCards": lambda call, given: found_ids(call, given, "source_id"),
    "guiBrowse": lambda call, given: found_ids(call, given, "source_id"),
}

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db.models import Q

from core.basics.batches import batches
from core.basics.errors import InvalidInput
from core.models import Card, User
from core.models.cards import CardQuerySet
from core.models.lookups import id_in
from core.search import card_terms, limits, note_terms, number_terms
from core.search.context import SearchContext
from core.search.syntax import AllOf, AnyOf, Node, Not, Term, parse

_MAX_CHAIN_LENGTH = 20

# A key that is not listed here is treated as a field name.
_TERMS: dict[str | None, Callable[[Term, SearchContext], Q]] = {
    None: note_terms.text,
    "w": note_terms.whole_word,
    "nc": note_terms.ignoring_accents,
    "sc": note_terms.without_cloze_markup,
    "re": note_terms.regex,
    "dupe": note_terms.duplicates,
    "tag": note_terms.tag,
    "deck": card_terms.deck,
    "preset": card_terms.preset,
    "note": card_terms.note_type,
    "card": card_terms.template,
    "flag": card_terms.flag,
    "cid": card_terms.card_ids,
    "nid": card_terms.note_ids,
    "did": card_terms.deck_ids,
    "mid": card_terms.note_type_ids,
    "has-cd": card_terms.custom_data,
    "is": card_terms.state,
    "prop": number_terms.prop,
    "added": number_terms.added,
    "edited": number_terms.edited,
    "rated": number_terms.rated,
    "resched": number_terms.rescheduled,
    "introduced": number_terms.introduced,
}


def names_a_field(term: Term) -> bool:
    return term.key is not None and term.key.lower() not in _TERMS


def search_cards(search: str, scope: SearchContext) -> CardQuerySet:
    """Run the search, and return a queryset that selects the found cards by their ids."""
    cards = _live_cards(scope)
    return cards.filter(id_in("pk", search_card_ids(search, scope))) if search.strip() else cards


def search_card_ids(search: str, scope: SearchContext, order: Sequence[Any] = ()) -> list[int]:
    """Run the search within the limits, and return the ids of the found cards."""
    node = parse(search)
    with within_search_limits(scope.user, scope.deadline, search):
        cards = _live_cards(scope).filter(_condition(node, scope) if node else Q())
        return list(cards.order_by(*order).values_list("pk", flat=True))


@contextmanager
def within_search_limits(user: User, deadline: limits.Deadline, search: str = "") -> Iterator[None]:
    """Run the block as one of the learner's searches, and refuse it if that breaks a limit."""
    try:
        with limits.search_slot(user.pk), deadline.interrupting_queries():
            yield
        return
    except TimeoutError:
        problem = f"The search was stopped after {deadline.seconds:.0f} seconds. Make it simpler."
    except limits.TooManySearches:
        problem = f"{limits.MAX_AT_ONCE} of your searches are still running. Try again in a moment."
    raise InvalidInput("q", problem, start=0, end=len(search))


def _live_cards(scope: SearchContext) -> CardQuerySet:
    return Card.objects.owned_by_without_index(scope.user.pk).live()


def _condition(node: Node, scope: SearchContext) -> Q:
    if isinstance(node, Term):
        scope.deadline.check()
        if (condition := scope.special_terms(node, scope)) is not None:
            return condition
        return _TERMS.get(node.key and node.key.lower(), note_terms.field)(node, scope)
    if isinstance(node, Not):
        return ~_condition(node.operand, scope)
    connector = Q.AND if isinstance(node, AllOf) else Q.OR
    parts = [_condition(each, scope) for each in node.operands]
    if connector == Q.AND and any(map(_only_names_fields, node.operands)):
        # A field term gives a list of notes, which is usually far shorter than a deck. SQLite would still
        # start from the deck's index, but it uses no index for a condition that is negated twice.
        parts = [
            ~Q(~part) if isinstance(each, Term) and (each.key or "").lower() == "deck" else part
            for each, part in zip(node.operands, parts, strict=True)
        ]
    if len(parts) > _MAX_CHAIN_LENGTH:
        # SQLite rejects a chain of 1,000 conditions, so long chains are split into parenthesised groups. Each
        # group is negated twice, because Django would otherwise flatten the groups again.
        parts = [~Q(~Q(*batch, _connector=connector)) for batch in batches(parts, _MAX_CHAIN_LENGTH)]
    return Q(*parts, _connector=connector)


def _only_names_fields(node: Node) -> bool:
    if isinstance(node, AnyOf):
        return all(map(_only_names_fields, node.operands))
    return isinstance(node, Term) and names_a_field(node)


def literal_term(key: str, value: str) -> str:
    """Return a search term for exactly this deck or tag name, with special characters escaped."""
    escaped = "".join(f"\\{character}" if character in '"“”*_\\' else character for character in value)
    return f'"{key}:{escaped}"' if any(c.isspace() or c in "()" for c in value) else f"{key}:{escaped}"

"""Checks that any search either runs or gives an error with the position of the mistake."""

import re
from contextlib import suppress

from django.db import connection
from django.test.utils import CaptureQueriesContext

from core.basics.days import now_ms
from core.models import NoteType
from core.search.query import _TERMS
from core.search.syntax import MAX_NESTING, MAX_TERMS, SearchError, parse
from scheduling.card_state.searching import find_cards
from tests.security.fuzzing import fuzz, random_text, watchdog

KEYS = ["", "front:", "front:re:", "*:nc:", "tag:re:", *(f"{key}:" for key in _TERMS if key)]
KEYS += [f"prop:{name}>" for name in ("ivl", "due", "pos", "rated", "resched", "ease", "s", "d", "r")]
VALUES = [*"a*_%1-,.:é😀²\\[]^$+?|{}", "9" * 9, "9" * 15, "9" * 18, "due", "\\w", "[:", "{999}", "\\C", "\\p"]
LIST_OF_VALUES = re.compile(r'"core_(?:card|note)"\."\w+" IN \(\d+, ')
SEPARATORS = [" ", " ", " or ", " and ", " -", " (", ") ", '"', "“", "\n"]


def search(learner, text):
    """Run the search, and return its `SearchError`, or None if it succeeds."""
    try:
        find_cards(learner.user, text, now_ms()).count()
    except SearchError as error:
        return error
    return None


def test_the_syntax():
    def check(rng):
        with suppress(SearchError):
            parse(random_text(rng, KEYS + VALUES + SEPARATORS * 8))

    fuzz(check, 2000)


def test_terms_on_a_collection(alice_ids, alice):
    def check(rng):
        terms = [rng.choice(KEYS) + random_text(rng, VALUES, 2) for _ in range(rng.randint(1, 2))]
        text = rng.choice(SEPARATORS[:5]).join(terms)
        if mistake := search(alice, text):
            assert 0 <= mistake.details["start"] < mistake.details["end"] <= len(text)

    fuzz(check, 800)


def test_the_deepest_and_the_widest_search_suit_the_database(alice_ids, alice):
    type_ids = ",".join(str(pk) for pk in NoteType.objects.owned_by(alice.user).values_list("pk", flat=True))
    terms = (
        "a is:due is:learn is:review introduced:9 prop:r<0.9 prop:due!=1 nid:1 card:* card:*2 note:* tag:a"
    )
    for term in (*terms.split(), f"mid:{type_ids}"):
        # This comes first, because PostgreSQL would never finish the widest search with such a list.
        with CaptureQueriesContext(connection) as queries:
            find_cards(alice.user, term, now_ms())
        assert not LIST_OF_VALUES.search(queries[-1]["sql"]), term
        deep = "".join(f"({term} {'or' if level % 2 else 'and'} " for level in range(MAX_NESTING))
        negated = f"-({term} or " * (MAX_NESTING // 2) + term + ")" * (MAX_NESTING // 2)
        for text in (deep + term + ")" * MAX_NESTING, negated):
            assert search(alice, text) is None, text
        for separator in (" ", " or "):
            widest = separator.join([term] * MAX_TERMS)
            assert set(find_cards(alice.user, widest, now_ms())) == set(
                find_cards(alice.user, term, now_ms())
            )


def test_a_long_repeat_is_refused(alice):
    for piece in ("(", "-", '"', "deck:", "\\\\", "*a", "re:(a*)*", "a ", "\u0301\u0316"):
        with watchdog():
            assert search(alice, piece * (100_000 // len(piece)))

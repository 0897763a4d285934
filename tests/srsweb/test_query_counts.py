"""Checks that a request's number of queries does not grow with the number of cards, decks or reviews."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from analytics.tasks import store_all_sums
from core.accounts import links
from tests.security.valid_requests import WEIGHTS
from tests.support.files import ANKI
from tests.support.learner import EASY

INSERT = re.compile(r"(\d+ times: )?INSERT")  # Django logs an `executemany` with the prefix "N times: ".
REQUESTS = {
    "answer": lambda learner, client, card: learner.answer(card),
    "next": lambda learner, client, card: learner.get("study/next/", limit=50),
    "decks": lambda learner, client, card: learner.get("decks/"),
    "today": lambda learner, client, card: client.get("/"),
    "browser": lambda learner, client, card: client.get("/browse/"),
    "search": lambda learner, client, card: learner.search(
        "e or tag:x or deck:D* or re:. or prop:r<1", order="retrievability"
    ),
    "tags": lambda learner, client, card: learner.get("tags/", parent=""),
    "card counts": lambda learner, client, card: learner.get("cards/counts/"),
    "card info": lambda learner, client, card: client.get(f"/cards/{card}/info/"),
    "bulk": lambda learner, client, card: learner.act("set_due", "", days="1-5"),
}


@pytest.mark.parametrize("name", REQUESTS)
def test_a_larger_collection_costs_no_more_queries(alice, client, name):
    client.post(links.login_url(alice.user))
    card, _ = alice.new_card(), alice.new_card()
    alice.answer(card, EASY)
    if name == "today":  # Presets with weights of their own cost one query, and the import brings some.
        preset = alice.get("presets/")["results"][0]["id"]
        alice.post("parameter-sets/", {"weights": WEIGHTS, "preset": preset}, status=201)

    def count():
        store_all_sums()
        # In both measurements the caches have something to catch up with, and a new card has history.
        alice.act("reset", [alice.answer(alice.new_card())["card"]["id"]])
        with CaptureQueriesContext(connection) as queries:
            REQUESTS[name](alice, client, card)
        return (
            len([query for query in queries if not INSERT.match(query["sql"])])
            if name == "bulk"
            else len(queries)
        )

    alice.act("set_due", [card], days="100")  # Card info then has to look up why the card is due.
    small = count()
    alice.import_file(ANKI / "current.apkg")
    for number in range(15):
        alice.answer(card)
        alice.new_card(f"Deck::{number}::Below")
    alice.act("set_due", [card], days="100")

    assert 0 < count() <= small

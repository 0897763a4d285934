"""An answer's reply carries the queue, so that the study page needs no second request."""

from uuid import uuid4

from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.learner import AGAIN, EASY


def test_the_reply_holds_what_study_next_would_send(alice):
    cards, _ = [alice.new_card() for _ in range(5)], alice.new_card("Other")
    query = {"deck": alice.deck(), "limit": 3, "have": alice.card(cards[2])["content_stamp"]}
    reply, queue = alice.answer(cards[0], AGAIN, **query), alice.get("study/next/", **query)
    assert queue == {"card": reply["next"]} | {key: reply[key] for key in ("upcoming", "counts", "finish")}
    assert [(card["id"], "question" in card) for card in reply["upcoming"]] == [
        (cards[2], False),
        (cards[3], True),
    ]


def test_the_last_answer_brings_the_days_summary(alice):
    reply = alice.answer(alice.new_card(), EASY)
    assert (reply["next"], reply["upcoming"], reply["finish"]["answers"]) == (None, [], 1)


def test_decks_presets_plans_and_retention_are_read_once(alice):
    card, _ = alice.new_card(), alice.new_card("Other")
    with CaptureQueriesContext(connection) as queries:
        alice.answer(card, limit=10)
    for table in ("core_deck", "core_preset", "scheduling_studyplan", "scheduling_retentionrule"):
        assert sum(f'FROM "{table}" ' in query["sql"].partition("WHERE")[0] for query in queries) == 1, table


def test_the_answered_card_can_be_left_out_unless_it_became_a_leech(alice):
    card = alice.new_card()
    alice.set_options(leech_threshold=1, leech_suspends=True)
    assert alice.answer(card, EASY, with_card=False)["card"] is None
    assert alice.answer(card, AGAIN, with_card=False)["card"]["suspended"]


def test_an_id_too_large_for_the_database_is_not_found(alice):
    alice.post(f"cards/{2**70}/answer/", {"rating": EASY, "key": str(uuid4()), "version": 0}, status=404)

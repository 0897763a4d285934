"""Tests that replies with many cards stay small, and cheap to make, when the cards are large."""

import tracemalloc

import pytest

from core.models import NoteType
from core.rendering.length_limit import MAX_CARD_LIST_LENGTH
from tests.support.learner import EASY


def add_cloze(learner, length, deletions):
    text = "".join(f"{{{{c{number}::x}}}}" for number in range(1, deletions + 1)).ljust(length, "y")
    learner.many_notes([{"Text": text}], note_type="Cloze")
    learner.set_options(new_per_day=100)
    return learner.cards.earliest("pk")


def content_length(cards):
    return sum(len(card.get(part, "")) for card in cards for part in ("question", "answer", "css"))


def test_a_huge_note_is_studied_one_card_at_a_time(alice):
    add_cloze(alice, 4_900_000, 500)

    reply = alice.get("study/next/", limit=60)
    assert (reply["upcoming"], reply["counts"]["new"]) == ([], 100)
    reply = alice.answer(reply["card"]["id"], EASY, limit=60)
    assert (reply["card"]["ord"], reply["next"]["ord"], reply["upcoming"]) == (0, 1, [])
    assert len(reply["next"]["question"]) > 4_800_000


def test_a_reply_is_the_start_of_the_queue_and_cards_that_the_client_has_take_no_room(alice):
    add_cloze(alice, 500_000, 30)

    first = alice.queue()
    second = alice.queue(have=",".join(card["content_stamp"] for card in first))

    assert [[card["ord"] for card in each] for each in (first, second)] == [list(range(4)), list(range(8))]
    assert max(content_length(first), content_length(second)) <= MAX_CARD_LIST_LENGTH


def test_a_page_of_huge_notes_is_refused_and_a_smaller_page_is_not(alice, monkeypatch):
    monkeypatch.setattr("collection.api.notes.MAX_PAGE_LENGTH", 1000)
    alice.many_notes({"Front": letter * 1200} for letter in "ab")

    assert "Ask for fewer" in str(alice.get("notes/", status=400))
    assert alice.get("notes/", page_size=1, page=2)["results"][0]["fields"]["Front"] == "b" * 1200


def test_a_large_note_type_counts_too(alice):
    alice.many_notes({"Front": str(number)} for number in range(9))
    NoteType.objects.update(css=" " * 2_000_000)
    assert len(alice.queue()) == 2


def test_the_preview_of_a_large_note_has_only_its_first_cards(alice):
    card = add_cloze(alice, 500_000, 30)
    assert [each["ord"] for each in alice.post("notes/preview/", {"note": card.note_id})["cards"]] == [
        0,
        1,
        2,
        3,
    ]


@pytest.mark.parametrize(("path", "query"), [("study/next/", {"limit": 100}), ("cards/", {"page_size": 100})])
def test_a_list_of_cards_does_not_load_their_note_once_for_each(alice, path, query):
    add_cloze(alice, 1_000_000, 100)
    tracemalloc.start()
    try:
        alice.get(path, **query)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 50_000_000


def test_the_content_stamp_changes_with_the_note_and_with_its_type(alice):
    note = alice.note()
    stamps = [alice.queue()[0]["content_stamp"]]
    alice.patch(f"notes/{note['id']}/", {"fields": {"Back": "other"}})
    stamps.append(alice.queue()[0]["content_stamp"])
    alice.patch(f"note-types/{note['note_type_id']}/", {"css": "b { color: red }"})
    assert len({*stamps, alice.queue()[0]["content_stamp"]}) == 3

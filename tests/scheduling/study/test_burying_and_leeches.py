from datetime import timedelta

import pytest

from core.models import Card
from tests.support.learner import AGAIN, EASY, GOOD

THREE = "{{c1::a}} {{c2::b}} {{c3::c}}"


def test_an_answer_buries_its_siblings_until_tomorrow_and_undo_brings_them_back(alice, clock):
    first, *others = alice.note(note_type="Cloze", Text=THREE)["cards"]
    alice.set_options(bury_new=True)
    assert alice.get("study/next/")["counts"]["new"] == 1

    review = alice.answer(first, EASY)["review"]
    assert alice.search("is:buried-sibling") == others
    assert alice.get("study/next/")["finish"]["buried"] == 2
    alice.post(f"reviews/{review['id']}/undo/")
    assert alice.search("is:buried") == []

    alice.answer(first, EASY)
    clock.shift(timedelta(days=1))
    assert [card["id"] for card in alice.queue()] == others[:1]


def test_a_new_card_buries_no_review_and_nothing_buries_a_card_in_its_steps(alice, clock):
    review, learning, new = alice.note(note_type="Cloze", Text=THREE)["cards"]
    alice.answer(review, EASY)
    clock.shift(timedelta(days=20))
    alice.answer(learning, AGAIN)
    alice.set_options(bury_new=True, bury_reviews=True, bury_day_learning=True)

    alice.answer(new, GOOD)
    alice.answer(review, GOOD)

    assert alice.search("is:buried") == []


@pytest.mark.parametrize(
    ("lapse", "is_leech"), [(7, False), (8, True), (9, False), (12, True), (14, False), (16, True)]
)
def test_a_card_is_a_leech_at_the_threshold_and_every_half_threshold(alice, lapse, is_leech):
    alice.answer(card := alice.new_card(), EASY)
    Card.objects.update(lapses=lapse - 1)

    reply = alice.answer(card, AGAIN)

    assert (reply["leech"], reply["card"]["tags"], reply["card"]["suspended"]) == (
        is_leech,
        ["leech"] * is_leech,
        False,
    )
    assert not alice.answer(card, AGAIN)["leech"]  # Failing while relearning is no lapse.


@pytest.mark.parametrize("tags", [["x"], ["x", "Leech"]])
def test_undo_reverses_the_leech_tag_and_suspension(alice, tags):
    alice.answer(card := alice.new_card(tags=tags), EASY)
    alice.set_options(leech_threshold=1, leech_suspends=True)
    reply = alice.answer(card, AGAIN)
    assert alice.search("is:suspended tag:leech") == [card]

    undone = alice.post(f"reviews/{reply['review']['id']}/undo/")["card"]

    assert (undone["suspended"], undone["tags"]) == (False, tags)

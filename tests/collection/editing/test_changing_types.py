"""Notes get another note type, and their cards keep their progress."""

from unittest import mock

import pytest

from collection.editing import actions
from core.models import Card, NoteType

REVERSED = "Basic (and reversed card)"


def mapping(note, target, fields, templates=()):
    return {"source": note["note_type_id"], "target": target, "fields": fields, "templates": list(templates)}


def preview(learner, **body):
    return learner.post("cards/bulk/preview/", {"action": "change_type", "q": "", **body})


def state(learner):
    cards = learner.cards.order_by("pk").values_list("pk", "ord", "deck", "due_ms", "stability")
    return list(learner.notes.values_list("note_type", "fields", "tags", "sort_text", "modified_ms")), list(
        cards
    )


@pytest.fixture
def note(alice):
    made = alice.note(note_type=REVERSED, tags=["kept"], Front="dog", Back="perro")
    alice.answer(made["cards"][0], 4)
    alice.answer(made["cards"][1], 1)
    return made


def test_fields_and_cards_can_be_swapped_and_that_can_be_undone(alice, note):
    forward, reverse = note["cards"]
    before = state(alice)

    change = alice.act(
        "change_type", "", mapping=mapping(note, "Basic (optional reversed card)", [1, 0, 0], [1, 0])
    )

    after = alice.get(f"notes/{note['id']}/")
    assert (after["fields"], after["tags"]) == (
        {"Front": "perro", "Back": "dog", "Add Reverse": "dog"},
        ["kept"],
    )
    assert after["cards"] == [reverse, forward]
    assert [card[2:] for card in state(alice)[1]] == [card[2:] for card in before[1]]
    assert "dog" in alice.card(forward)["question"]
    assert alice.search("front:perro") == [forward, reverse]
    alice.undo(change)
    assert state(alice) == before


def test_the_preview_says_what_is_lost_and_undo_brings_it_back(alice, note):
    alice.note(note_type="Cloze", Text="{{c3::other}}")
    wanted, before = mapping(note, "Basic", [1, None], [1]), state(alice)

    shown = preview(alice, mapping=wanted)
    assert state(alice) == before
    change = alice.act("change_type", "", mapping=wanted)

    assert [(each["notes"], each["highest_ord"]) for each in shown["note_types"]] == [(1, 1), (1, 2)]
    assert shown["mapping"] == {
        **{"notes": 1, "other_notes": 1, "cards_removed": 1, "studied_cards_removed": 1, "cards_added": 0},
        **{"notes_without_question": 0, "lost_text": {"Front": 1}, "example": {"Front": "perro", "Back": ""}},
    }
    assert alice.get(f"notes/{note['id']}/")["cards"] == note["cards"][1:]
    assert alice.reviews.count() == 2
    alice.undo(change)
    assert state(alice) == before


def test_a_card_that_the_change_added_becomes_history_on_undo(alice):
    note = alice.note()
    wanted = mapping(note, REVERSED, [0, 1], [0, None])
    assert preview(alice, mapping=wanted)["mapping"]["cards_added"] == 1
    change = alice.act("change_type", "", mapping=wanted)
    alice.answer(added := alice.cards.get(ord=1).pk)

    alice.undo(change)

    assert [card.pk for card in alice.cards] == note["cards"]
    assert (alice.reviews.get().card_id, Card.objects.get(pk=added).note) == (added, None)


def test_to_cloze_and_back(alice):
    note = alice.note(Front="Paris is a city", Back="")
    alice.answer(card := note["cards"][0])
    wanted = mapping(note, "Cloze", [0, 1])
    assert preview(alice, mapping=wanted)["mapping"]["notes_without_question"] == 1
    alice.act("change_type", "", mapping=wanted)

    note = alice.patch(f"notes/{note['id']}/", {"fields": {"Text": "{{c1::Paris}} is a {{c2::city}}"}})
    assert note["cards"][0] == card
    alice.act("change_type", "", mapping=mapping(note, "Basic", [0, 1], [1]))
    assert [(each.pk, each.ord) for each in alice.cards] == [(note["cards"][1], 0)]


@pytest.mark.parametrize("later", ["edit", "redesign", "delete type"])
def test_undo_leaves_a_note_with_all_its_cards_if_something_changed_since(alice, note, later):
    change = alice.act("change_type", "", mapping=mapping(note, "Basic", [1, 0], [1]))
    path = f"note-types/{note['note_type_id']}/"
    if later == "edit":
        alice.patch(f"notes/{note['id']}/", {"fields": {"Back": "hound"}})
    elif later == "redesign":
        alice.patch(path, {"templates": alice.get(path)["templates"][::-1]})
    else:
        alice.delete(path, status=204)
    before = state(alice)

    assert "1 note was left" in alice.undo(change, status=409)["detail"]
    assert state(alice) == before


@pytest.mark.parametrize(
    ("fields", "templates"), [([0], [0, 1]), ([0, 2], [0, 1]), ([0, 1], [0, 0]), ([0, 1], [0])]
)
def test_a_mapping_that_does_not_fit_is_refused(alice, note, fields, templates):
    assert "mapping" in alice.act(
        "change_type", "", mapping=mapping(note, REVERSED, fields, templates), status=400
    )


def test_another_learners_note_type_does_not_exist(alice, bob, note):
    own = bob.note()
    for wanted in (
        mapping(note, "Basic", [0, 1], [0]),
        mapping(own, note["note_type_id"], [0, 1], [0, None]),
    ):
        bob.act("change_type", "", mapping=wanted, status=404)


def test_a_large_change_and_its_undo_are_jobs(alice, note):
    alice.note(note_type=REVERSED, Front="cat", Back="gato")
    before = state(alice)
    with mock.patch.object(actions, "MAX_AT_ONCE", 1):
        alice.act("change_type", "", mapping=mapping(note, "Basic", [0, 1], [0]), status=202)
        assert alice.finish_jobs() == ["act_on_cards"]
        assert (alice.cards.count(), NoteType.objects.get(name="Basic").notes.count()) == (2, 2)
        alice.undo(alice.get("changes/")["results"][0], status=202)
        alice.finish_jobs()
    assert state(alice) == before

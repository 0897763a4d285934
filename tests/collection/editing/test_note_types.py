import pytest

from tests.support.learner import EASY


@pytest.fixture
def note(alice):
    note = alice.note(note_type="Basic (and reversed card)", Front="perro", Back="dog")
    alice.answer(note["cards"][1], EASY)
    return note


def change(learner, note, status=200, **design):
    return learner.patch(f"note-types/{note['note_type_id']}/", design, status=status)


def test_fields_can_be_renamed_moved_and_added_and_templates_follow(alice, note):
    before = alice.card(note["cards"][1])

    changed = change(
        alice, note, fields=[{"name": "Hint"}, {"name": "English", "ord": 1}, {"name": "Spanish", "ord": 0}]
    )

    assert alice.get(f"notes/{note['id']}/")["fields"] == {"Hint": "", "English": "dog", "Spanish": "perro"}
    assert changed["sort_field"] == 2
    assert alice.card(note["cards"][1]) | {"content_stamp": ""} == before | {"content_stamp": ""}
    assert alice.search("spanish:perro") == note["cards"]


def test_cards_follow_their_templates_when_templates_are_moved_added_or_removed(alice, note):
    forward, reverse = note["cards"]
    due = alice.card(reverse)["due"]
    both = {"name": "Both", "question": "{{Front}} {{Back}}"}

    change(alice, note, templates=[{"name": "Reverse", "ord": 1}, both, {"name": "Forward", "ord": 0}])
    first, added, last = alice.get(f"notes/{note['id']}/")["cards"]
    assert (first, last, alice.card(added)["question"]) == (reverse, forward, "perro dog")
    assert (alice.card(reverse)["due"], "dog" in alice.card(reverse)["question"]) == (due, True)

    change(alice, note, templates=[{"name": "Forward", "ord": 2}])
    assert (alice.search(""), alice.reviews.count()) == ([forward], 1)


def test_a_card_that_a_template_no_longer_makes_returns_with_its_progress(alice, note):
    due = alice.card(note["cards"][1])["due"]

    for question, cards in (("{{#Tags}}{{Back}}{{/Tags}}", note["cards"][:1]), ("{{Back}}", note["cards"])):
        change(
            alice, note, templates=[{"name": "F", "ord": 0}, {"name": "R", "ord": 1, "question": question}]
        )
        assert alice.search("") == cards

    assert alice.card(note["cards"][1])["due"] == due


def test_the_only_template_can_be_replaced_by_a_new_one(alice):
    note = alice.note()
    change(alice, note, templates=[{"name": "Other", "question": "{{Back}}"}])
    assert [alice.card(card)["question"] for card in alice.search("")] == ["answer"]


@pytest.mark.parametrize(
    ("design", "cause"),
    [
        ({"fields": [{"name": "Front", "ord": 0}]}, "field “Back”"),
        ({"fields": [{"name": "a", "ord": 0}, {"name": "A", "ord": 1}]}, "same name"),
        ({"fields": [{"name": "a:b", "ord": 0}, {"name": "c", "ord": 1}]}, "cannot name a field"),
        ({"fields": [{"name": "a", "ord": 5}]}, "exists"),
        ({"templates": []}, "from 1"),
        ({"templates": [{"name": "T", "ord": 0, "question": "{{#Front}}"}]}, "missing"),
        ({"templates": [{"name": "T", "ord": 0, "question": "no field"}]}, "must show a field"),
        ({"templates": [{"name": "T", "question": "{{Tags}}"}]}, "without a card"),
    ],
)
def test_a_broken_design_is_refused_and_changes_nothing(alice, note, design, cause):
    before = alice.get("note-types/"), alice.get("notes/"), alice.get("cards/")
    assert cause in str(change(alice, note, 400, **design))
    assert (alice.get("note-types/"), alice.get("notes/"), alice.get("cards/")) == before


def test_a_stale_editor_is_refused_and_a_type_with_notes_stays(alice, note):
    version = change(alice, note, css="a {}")["version"]
    change(alice, note, css="b {}", version=version)
    change(alice, note, 409, css="c {}", version=version)
    alice.delete(f"note-types/{note['note_type_id']}/", status=409)


def test_a_new_type_starts_from_another_and_can_be_tried_out_first(alice):
    design = {"name": "Verse", "fields": [{"name": "Line", "ord": 0}, {"name": "Source", "ord": 1}]}
    [card] = alice.post("notes/preview/", {"note_type": "Cloze", "design": design})["cards"]
    assert "Line" in card["answer"]

    made = alice.post("note-types/", design | {"like": "Cloze"}, status=201)

    assert len(alice.note(note_type=made["id"], Line="{{c1::a}} {{c2::b}}")["cards"]) == 2


def test_trying_out_a_design_leaves_the_stock_type_as_it_was_for_everyone(alice, bob):
    before = bob.get("note-types/")
    design = {"fields": [{"name": "Word", "ord": 0}, {"name": "Back", "ord": 1}]}

    alice.post("notes/preview/", {"note_type": "Basic", "design": design})

    assert bob.get("note-types/") == before
    assert "question" in bob.card(bob.new_card())["question"]

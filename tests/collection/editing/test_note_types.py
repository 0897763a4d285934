import pytest

from core.models import NoteType
from tests.support.learner import EASY


@pytest.fixture
def note(alice):
    note = alice.note(note_type="Basic (and reversed card)", Front="perro", Back="dog")
    alice.answer(note["cards"][1], EASY)
    return note


def change(learner, note, status=202, **design):
    """Change the note's type and run the job, if the change needs one. Return the type, or the refusal."""
    path = f"note-types/{note['note_type_id']}/"
    reply = learner.patch(path, design, status=status)
    if status != 202:
        return reply
    assert learner.finish_jobs() == ["change_note_type"]
    return learner.get(path)


def sides(learner, card_id):
    return [learner.card(card_id)[side] for side in ("question", "answer")]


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
        (
            {"fields": [{"name": "FrontSide", "ord": 0}, {"name": "Back", "ord": 1}]},
            "use that word for the question",
        ),
    ],
)
def test_a_broken_design_is_refused_and_changes_nothing(alice, note, design, cause):
    before = alice.get("note-types/"), alice.get("notes/"), alice.get("cards/")
    assert cause in str(change(alice, note, 400, **design))
    assert (alice.get("note-types/"), alice.get("notes/"), alice.get("cards/")) == before


def test_a_stale_editor_is_refused_and_a_type_with_notes_stays(alice, note):
    version = change(alice, note, 200, css="a {}")["version"]
    change(alice, note, 200, css="b {}", version=version)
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


@pytest.mark.parametrize("names", [("Word", "Front"), ("Back", "Front"), ("Back", "Meaning")])
@pytest.mark.parametrize("sends_templates", [False, True])
def test_a_field_can_take_the_old_name_of_another_and_the_cards_stay_the_same(
    alice, note, names, sends_templates
):
    before = [sides(alice, card) for card in note["cards"]]
    design = {"fields": [{"name": name, "ord": ord} for ord, name in enumerate(names)]}
    if sends_templates:
        design["templates"] = alice.get(f"note-types/{note['note_type_id']}/")["templates"]

    change(alice, note, 200, **design)

    assert [sides(alice, card) for card in note["cards"]] == before


def test_a_template_that_already_uses_the_new_names_is_not_renamed_again(alice):
    note = alice.note()
    template = {"name": "T", "ord": 0, "question": "{{Word}}", "answer": "{{Word}}: {{Front}}"}
    change(
        alice, note, fields=[{"name": "Word", "ord": 0}, {"name": "Front", "ord": 1}], templates=[template]
    )
    assert sides(alice, note["cards"][0]) == ["question", "question: answer"]


def test_the_browsers_format_follows_a_rename_and_unknown_options_stay(alice):
    note = alice.note()
    template = {"name": "T", "question": "{{Front}}", "answer": "", "list_answer": "{{text:Back}}", "x": 1}
    NoteType.objects.update(templates=[template], fields=[{"name": "Front", "x": 2}, {"name": "Back"}])

    change(alice, note, 200, fields=[{"name": "Word", "ord": 0}, {"name": "Front", "ord": 1}])

    stored = NoteType.objects.get()
    assert stored.templates == [template | {"question": "{{Word}}", "list_answer": "{{text:Front}}"}]
    assert stored.fields[0] == {"name": "Word", "x": 2, "original_name": "Front"}


def test_an_edited_basic_and_the_built_in_one_can_be_told_apart(alice):
    def labels():
        return [each["label"] for each in alice.get("note-types/")["results"]]

    fields = [{"name": "Word", "ord": 0}, {"name": "Back", "ord": 1}]
    edited = alice.post("note-types/", {"name": "Basic", "fields": fields}, status=201)
    assert labels()[:2] == ["Basic", "Basic (built-in)"]
    assert alice.post("notes/preview/", {"note_type": "Basic (built-in)"})["rich"].keys() == {"Front", "Back"}

    assert [alice.note(Front="a")["note_type"] for _ in range(2)] == ["Basic (built-in)"] * 2
    assert alice.note(Word="a")["note_type_id"] == edited["id"]
    assert labels()[:3] == ["Basic", "Basic (built-in)", "Basic (and reversed card)"]


def test_a_name_that_is_taken_gets_a_number(alice):
    made = [alice.post("note-types/", {"name": name}, status=201) for name in ("Verse", "verse", "Other")]
    renamed = alice.patch(f"note-types/{made[2]['id']}/", {"name": "Verse"})
    assert [each["name"] for each in (*made[:2], renamed)] == ["Verse", "verse (2)", "Verse (3)"]

    NoteType.objects.update(name="Imported")
    labels = [each["label"] for each in alice.get("note-types/")["results"]]
    assert labels[:3] == ["Imported", "Imported (2)", "Imported (3)"]
    assert alice.note(note_type="Imported (2)")["note_type_id"] == made[1]["id"]

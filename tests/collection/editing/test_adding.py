import pytest

from tests.support.files import ANKI


def test_a_basic_note_makes_one_new_card(alice):
    note = alice.note(tags=["geo", "GEO", "a b"], Front="Capital of <b>Peru</b>?", Back="Lima")
    card = alice.card(*note["cards"])

    assert note["tags"] == ["geo", "a", "b"]
    assert (card["state"], card["due"], card["stability"]) == ("new", None, None)
    assert "<b>Peru</b>" in card["question"]
    assert "Lima" in card["answer"]
    assert "Lima" not in card["question"]


def test_a_cloze_note_makes_a_card_for_each_number(alice):
    note = alice.note(note_type="Cloze", Text="{{c1::a}} {{c3::b}} {{c1::c}}")
    assert [alice.card(card)["ord"] for card in note["cards"]] == [0, 2]


def test_the_stock_cloze_is_still_there_beside_an_imported_one_with_other_fields(alice):
    alice.import_file(ANKI / "current.apkg")
    for extra in ("Extra", "Back Extra"):
        assert list(alice.note(note_type="Cloze", Text="{{c1::a}}", **{extra: "b"})["fields"]) == [
            "Text",
            extra,
        ]


@pytest.mark.parametrize(
    ("change", "bad_field"),
    [
        ({"fields": {"Back": "only"}}, "fields"),
        ({"fields": {"Front": "a", "Side": "b"}}, "fields"),
        ({"fields": {"Front": "a\0"}}, "fields"),
        ({"note_type": "Cloze", "fields": {"Text": "nothing hidden"}}, "fields"),
        ({"note_type": "Unknown"}, "note_type"),
        ({"tags": "not a list"}, "tags"),
    ],
)
def test_a_bad_note_is_refused_naming_the_field(alice, change, bad_field):
    good = {"deck": alice.deck(), "note_type": "Basic", "fields": {"Front": "a"}}
    assert list(alice.post("notes/", good | change, status=400)) == [bad_field]
    assert not alice.cards.exists()


def test_a_nested_deck_gets_its_parents_and_a_name_is_taken_in_any_case(alice):
    alice.post("decks/", {"name": " Über :: Child "}, status=201)

    assert [deck["name"] for deck in alice.get("decks/")["results"]] == ["Über", "Über::Child"]
    assert "name" in alice.post("decks/", {"name": "über::CHILD"}, status=400)
    assert "name" in alice.post("decks/", {"name": "::"}, status=400)

from tests.support.files import ANKI


def test_a_card_counts_once_for_each_deck_and_tag_above_it(alice):
    both = alice.note("A::B", "Basic (and reversed card)", tags=["t::x", "T::y"])
    alice.note("A", tags=["t::x"])
    alice.delete(f"notes/{alice.note('Empty', tags=['gone'])['id']}/")
    alice.act("suspend", both["cards"][:1])

    counts = {
        kind: [(each["name"].lower(), each["cards"], each["suspended"]) for each in entries]
        for kind, entries in alice.get("cards/counts/").items()
    }
    assert counts == {
        "decks": [("a", 3, 1), ("a::b", 2, 1), ("empty", 0, 0)],
        "tags": [("t", 3, 1), ("t::x", 3, 1), ("t::y", 2, 1)],
        "note_types": [("basic", 1, 0), ("basic (and reversed card)", 2, 1)],
    }


def test_each_count_is_what_its_search_finds(alice):
    alice.import_file(ANKI / "current.apkg")
    alice.note('Odd (*) "deck"', tags=["a_b::c*", "axb::cd"])
    entries = [entry for each in alice.get("cards/counts/").values() for entry in each]
    assert len(entries) > 30
    for entry in entries:
        found = [len(alice.search(entry["search"] + more)) for more in ("", " is:suspended")]
        assert found == [entry["cards"], entry["suspended"]], entry


def test_cards_are_listed_and_sorted_by_tags_and_note_type(alice):
    plain = alice.new_card()
    [cloze] = alice.note(note_type="Cloze", tags=["a"], Text="{{c1::x}}")["cards"]
    [tagged] = alice.note(tags=["B"])["cards"]
    assert alice.search("", order="tags") == [cloze, tagged, plain]
    assert alice.search("", order="-tags") == [tagged, cloze, plain]
    assert alice.search("", order="note_type") == [plain, tagged, cloze]
    [listed] = alice.get("cards/", q="tag:a")["results"]
    assert (listed["note_type"], listed["edited"]) == ("Cloze", listed["created"])

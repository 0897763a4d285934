from datetime import timedelta
from uuid import uuid4

import pytest

from collection.editing.purging import purge
from core.basics.days import now_ms
from core.models import Card, Deck, Note
from core.undo import recording
from tests.support.files import ANKI
from tests.support.learner import EASY, GOOD
from tests.support.packages import everything


@pytest.fixture
def imported(alice, monkeypatch):
    monkeypatch.setattr(recording, "_ROWS_PER_CHUNK", 20)
    alice.import_file(ANKI / "current.apkg")
    return alice


@pytest.mark.parametrize(
    ("action", "extra", "check", "count"),
    [
        ("suspend", {}, "is:suspended", 82),
        ("unsuspend", {}, "is:suspended", 0),
        ("bury", {}, "is:buried-manually", 77),
        ("unbury", {}, "is:buried", 0),
        ("flag", {"flag": 7}, "flag:7", 82),
        ("add_tags", {"tags": ["a b::c"]}, "tag:a tag:b", 82),
        ("remove_tags", {"tags": ["GEO", "exam"]}, "tag:geo or tag:exam", 0),
        ("set_due", {"days": "2-4"}, "prop:due>=2 prop:due<=4", 82),
        ("set_due", {"days": "5!"}, "prop:ivl=5 prop:due=5", 82),
        ("reset", {}, "is:new -prop:s>0", 82),
        ("put_first", {}, "prop:pos=0", 6),
        ("move", {}, "deck:Medicine::Anatomy", 82),
        ("delete", {}, "", 0),
    ],
)
def test_an_action_reaches_all_matches_and_its_undo_is_exact(imported, action, extra, check, count):
    before = everything(imported), imported.search(check)

    change = imported.act(action, "", deck=imported.deck("Medicine::Anatomy"), **extra)
    assert len(imported.search(check)) == count
    imported.undo(change)
    imported.undo(change)

    assert (everything(imported), imported.search(check)) == before


def test_suspend_everything_then_unsuspend_one_tag(imported):
    assert imported.act("suspend", "")["label"] == "Suspended 77 cards"
    assert imported.act("unsuspend", "tag:exam")["count"] == 8
    assert imported.search("-is:suspended") == imported.search("tag:exam")


def test_an_action_sent_twice_counts_once_even_after_its_undo(alice):
    card, key = alice.new_card(), str(uuid4())
    change = alice.act("reset", [card], key=key)
    assert alice.act("reset", [card], key=key) == change
    alice.undo(change)
    assert alice.act("reset", [card], key=key)["undone"]
    assert not alice.reviews.exists()


def test_undo_never_overwrites_an_answer_given_since(alice):
    answered, other = alice.new_card(), alice.new_card()
    change, alone = alice.act("set_due", "", days="0"), alice.act("set_due", [answered], days="0")
    due = alice.answer(answered, GOOD)["card"]["due"]

    alice.undo(alone, status=409)
    alice.undo(change)

    assert [alice.card(card)["due"] for card in (answered, other)] == [due, None]


def test_a_stale_tab_cannot_answer_a_card_suspended_elsewhere_but_a_flag_does_not_stop_it(alice):
    suspended, flagged = alice.new_card(), alice.new_card()
    alice.act("suspend", [suspended]), alice.act("flag", [flagged], flag=1)
    alice.answer(suspended, version=0, status=409)
    alice.answer(flagged, version=0)


def test_a_reset_card_starts_afresh_and_a_set_due_date_leaves_memory_alone(alice):
    card = alice.new_card()
    first = alice.answer(card, EASY)["card"]
    alice.act("set_due", [card], days="1")
    assert (alice.card(card)["due"], alice.card(card)["stability"]) == ("2026-04-16", first["stability"])
    alice.act("reset", [card])
    assert alice.answer(card, EASY)["card"]["stability"] == first["stability"]
    kinds = [review["kind"] for review in alice.get("reviews/", card=card)["results"]]
    assert kinds == ["answer", "set_due", "reset", "answer"]


@pytest.mark.parametrize(
    ("data", "field"),
    [
        ({"action": "suspend"}, "cards"),
        ({"action": "move", "q": ""}, "deck"),
        ({"action": "set_due", "q": "", "days": "soon"}, "days"),
        ({"action": "set_due", "q": "", "days": "99999"}, "days"),
        ({"action": "delete", "q": "is:what"}, "q"),
    ],
)
def test_a_bad_request_names_its_field_and_does_nothing(alice, data, field):
    alice.new_card()
    assert field in alice.post("cards/bulk/", data, status=400)
    assert alice.get("changes/")["count"] == 0


def test_cards_sort_by_any_column_with_blanks_last(imported):
    for key in ("stability", "difficulty", "retrievability", "lapses", "created"):
        for sign in ("", "-"):
            values = [card[key] for card in imported.get("cards/", order=sign + key)["results"]]
            known = sorted((value for value in values if value is not None), reverse=sign == "-")
            assert values == known + [None] * (82 - len(known))
    due = [card["due"] for card in imported.get("cards/", order="due")["results"]]
    assert [day[:10] for day in due[:76]] == sorted(day[:10] for day in due if day)


def test_tags_form_a_tree_whatever_their_case(alice):
    alice.note(tags=["Med::Heart", "med::lung::Left"]), alice.note(tags=["MED::heart", "other"])

    def listed(**query):
        return [
            (tag["name"].lower(), tag["notes"], tag["has_children"])
            for tag in alice.get("tags/", **query)["results"]
        ]

    assert listed(parent="") == [("med", 2, True), ("other", 1, False)]
    assert listed(parent="med") == [("med::heart", 2, False), ("med::lung", 1, True)]
    assert listed(containing="LEF") == [("med::lung::left", 1, False)]


def test_a_deleted_deck_comes_back_whole(imported):
    before, decks = everything(imported), imported.get("decks/")

    change = imported.delete(f"decks/{imported.deck('Medicine')}/")
    assert (change["count"], imported.get("cards/")["count"], imported.get("decks/")["count"]) == (28, 54, 5)
    imported.undo(change)

    assert (everything(imported), imported.get("decks/")) == (before, decks)


def test_restored_cards_get_a_deck_even_if_theirs_was_deleted_or_replaced(alice):
    inner, single = alice.new_card("A::B"), alice.note("C")
    of_deck, of_note = alice.delete(f"decks/{alice.deck('A::B')}/"), alice.delete(f"notes/{single['id']}/")
    alice.delete(f"decks/{alice.deck('A')}/")
    of_c = alice.delete(f"decks/{alice.deck('C')}/")
    newer = alice.deck("C")

    for change in (of_deck, of_note):
        alice.undo(change)
    alice.undo(of_c, status=409)

    assert [deck["name"] for deck in alice.get("decks/")["results"]] == ["A", "A::B", "C"]
    assert [card["id"] for card in alice.queue()] == [inner, *single["cards"]]
    assert alice.card(single["cards"][0])["deck"] == newer


def test_after_thirty_days_deleted_notes_are_gone_and_their_history_stays(alice, clock):
    studied, _, kept = alice.new_card("Old"), alice.new_card("Old"), alice.new_card("Kept")
    alice.answer(studied)
    change = alice.delete(f"decks/{alice.deck('Old')}/")
    clock.shift(timedelta(days=29))
    purge(now_ms())
    assert Note.objects.count() == 3

    clock.shift(timedelta(days=2))
    purge(now_ms())

    alice.undo(change, status=404)
    assert (Note.objects.count(), Deck.objects.count(), alice.reviews.count()) == (1, 1, 1)
    assert list(Card.objects.order_by("pk").values_list("pk", "deck__name")) == [
        (studied, None),
        (kept, "Kept"),
    ]

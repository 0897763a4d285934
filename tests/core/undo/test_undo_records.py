"""Imports and other changes share one undo record, and one rule for rows that were edited since."""

import json
import random
from datetime import timedelta

import pytest
from django.urls import reverse

from collection.editing.purging import purge
from core.accounts import links
from core.basics.days import now_ms
from core.models import Change, ChangePart, Import, Note
from core.undo import restoring
from core.undo.field_patches import earlier_fields, patches_between
from scheduling.undo import changes
from tests.support.learner import EASY


@pytest.fixture
def overwriting_import(alice, tmp_path):
    for rows in ("one,old\ntwo,old\n", "one,new\ntwo,new\nthree,new\n"):
        (table := tmp_path / "table.csv").write_text(rows)
        alice.import_file(table)
    return Import.objects.latest("pk")


def backs():
    return {note.fields[0]: note.fields[1] for note in Note.objects.live()}


def test_only_the_columns_that_changed_are_stored(alice):
    note = alice.note(tags=["old"])
    alice.patch(f"notes/{note['id']}/", {"tags": ["new"]})
    assert set(ChangePart.objects.get().columns) == {"tags", "modified_ms"}


@pytest.mark.parametrize(("action", "extra"), [("flag", {"flag": 1}), ("set_due", {"days": "3"})])
def test_rows_that_changed_again_are_left_and_counted(alice, client, action, extra):
    cards = [alice.new_card() for _ in range(3)]
    change = alice.act(action, cards, **extra)
    alice.act("flag", cards[:2], flag=2)
    alice.act("reset", cards[:2])
    later = [alice.card(card) for card in cards[:2]]

    client.post(links.login_url(alice.user))
    page = client.post(f"/changes/{change['id']}/undo/", follow=True).text
    assert "Partly undone" in page
    assert "2 cards were left as they are, because they" in page
    assert alice.get(f"changes/{change['id']}/")["left"] == 2
    assert [alice.card(card) for card in cards[:2]] == later
    assert (alice.card(cards[2])["flag"], alice.card(cards[2])["state"]) == (0, "new")


def test_an_undo_that_was_refused_works_once_the_later_change_is_undone(alice):
    card = alice.new_card()
    first, second = (alice.act("flag", [card], flag=flag) for flag in (1, 2))
    alice.undo(first, status=409)
    alice.undo(second)
    assert alice.undo(first)["left"] == 0
    assert alice.card(card)["flag"] == 0


def test_an_interrupted_undo_goes_on_and_counts_each_row_once(alice, monkeypatch):
    card = alice.new_card()
    deletion = alice.act("delete", [card])  # It has one part for the card and one for the note.

    def fail_for_cards(writer, part):
        if part.model == "core.card":
            raise KeyboardInterrupt
        return restoring.restore_rows(writer, part)

    with monkeypatch.context() as patch:
        patch.setattr(changes, "restore_rows", fail_for_cards)
        with pytest.raises(KeyboardInterrupt):
            changes.undo_change(alice.user, deletion["id"])
    assert alice.undo(deletion)["left"] == 0
    assert alice.search("") == [card]


def test_an_imports_undo_never_expires_and_counts_what_it_left(alice, client, clock, overwriting_import):
    alice.patch(f"notes/{Note.objects.get(sort_text='two').pk}/", {"fields": {"Back": "mine"}})
    clock.shift(timedelta(days=400))
    purge(now_ms())

    client.post(links.login_url(alice.user))
    client.post(reverse("undo-import", args=[overwriting_import.pk]))
    alice.finish_jobs()
    assert backs() == {"one": "old", "two": "mine"}
    assert alice.get("jobs/")["results"][0]["result"]["left"] == 1
    assert (
        "1 note was left as it is, because it or its note type was edited since."
        in client.get(reverse("import-report", args=[overwriting_import.pk])).text
    )


def test_an_import_is_not_undone_as_an_ordinary_change(alice, client, overwriting_import):
    change = Change.objects.get(made_by_import=overwriting_import)
    client.post(links.login_url(alice.user))
    assert alice.get("changes/")["results"] == []
    assert not client.get("/changes/").context["page"]
    alice.undo({"id": change.pk}, status=404)
    assert client.post(f"/changes/{change.pk}/undo/").status_code == 404
    assert backs()["one"] == "new"


@pytest.mark.parametrize("later", ["suspend", "bury"])
@pytest.mark.parametrize("action", ["reset", "set_due", "holiday"])
def test_undoing_a_new_due_date_keeps_a_later_suspension_or_burial(alice, action, later):
    card = alice.answer(alice.new_card(), EASY)["card"]
    if action == "holiday":
        alice.post(
            "plans/", {"kind": "holiday", "first_day": card["due"], "last_day": card["due"]}, status=201
        )
    else:
        alice.act(action, [card["id"]], days="300")
    [change] = alice.get("changes/")["results"]
    assert alice.card(card["id"])["due"] != card["due"]
    alice.act(later, [card["id"]])

    alice.undo(change)
    restored = alice.card(card["id"])
    assert restored["due"] == card["due"]
    assert (restored["suspended"], restored["buried"]) == (later == "suspend", later == "bury")


def test_undo_records_grow_by_what_changed_and_restore_every_version(alice):
    long = "".join(f"line {number}<br>" for number in range(16_000))
    path = f"notes/{alice.note(Front='word 0', Back=long)['id']}/"
    edits = [alice.patch(path, {"fields": {"Front": f"word {number}"}})["change"] for number in range(1, 41)]
    edits.append(alice.patch(path, {"fields": {"Back": long.replace("line 8000<", "typo<")}})["change"])

    assert len(long) > 200_000
    assert sum(len(json.dumps(part.rows)) for part in ChangePart.objects.all()) < 41 * 200

    for number, edit in reversed(list(enumerate(edits))):
        alice.undo({"id": edit})
        assert Note.objects.get().fields == [f"word {number}", long]
    assert [card["text"] for card in alice.get("cards/", q='"front:word 0" "line 8000"')["results"]] == [
        "word 0"
    ]


def test_patches_give_back_the_earlier_fields():
    rng = random.Random(1)

    def fields():
        return ["".join(rng.choices("ab😀", k=rng.randrange(6))) for _ in range(rng.randint(1, 3))]

    for _ in range(2000):
        earlier, later = fields(), fields()
        assert earlier_fields(later, patches_between(earlier, later)) == earlier


def test_undoing_tags_keeps_tags_that_were_added_or_removed_since(alice):
    notes = [alice.note(tags=["old", "stale"]) for _ in range(4)]
    tagged, untagged = alice.act("add_tags", "", tags=["exam"]), alice.act("remove_tags", "", tags=["stale"])
    alice.act("add_tags", notes[0]["cards"], tags=["later"])
    alice.act("remove_tags", notes[1]["cards"], tags=["old"])

    for change in (tagged, untagged):
        assert alice.undo(change)["left_message"] == ""

    tags = [set(note["tags"]) for note in alice.get("notes/")["results"]]
    assert tags == [{"old", "stale", "later"}, {"stale"}, {"old", "stale"}, {"old", "stale"}]
    assert (alice.search("tag:exam"), len(alice.search("tag:stale"))) == ([], 4)


def test_undoing_an_import_restores_a_note_whose_tags_alone_were_edited(alice, overwriting_import):
    path = f"notes/{Note.objects.get(sort_text='two').pk}/"
    alice.patch(path, {"tags": ["mine"]})

    assert alice.run("undo_import", import_id=overwriting_import.pk)["left"] == 0

    assert (backs(), alice.get(path)["tags"]) == ({"one": "old", "two": "old"}, ["mine"])
    assert len(alice.search("back:old")) == 2


def test_an_edit_that_cannot_be_undone_keeps_the_card_that_it_added(alice):
    path = f"notes/{alice.note(note_type='Cloze', Text='{{c1::a}} b')['id']}/"
    edit = alice.patch(path, {"fields": {"Text": "{{c1::a}} {{c2::b}}"}})
    alice.patch(path, {"fields": {"Text": "{{c1::a}} {{c2::b}} c"}})

    refusal = alice.undo({"id": edit["change"]}, status=409)["detail"]

    assert refusal.startswith(
        "Nothing was undone. 1 note was left as it is, because it or its note type was edited"
    )
    assert alice.search("") == edit["cards"]


def test_an_undo_says_when_a_decks_name_is_taken(alice):
    card = alice.new_card("A")
    deletion = alice.delete(f"decks/{alice.deck('A')}/")
    newer = alice.deck("A")

    assert (
        alice.undo(deletion)["left_message"]
        == "1 deck was left as it is, because another deck now has its name."
    )
    assert alice.card(card)["deck"] == newer


def test_an_edit_is_undone_after_its_note_type_gained_a_field(alice):
    note = alice.note(Front="eins", Back="one")
    edit = alice.patch(f"notes/{note['id']}/", {"fields": {"Back": "ONE"}})
    fields = [{"name": "Front", "ord": 0}, {"name": "Back", "ord": 1}, {"name": "Example"}]
    alice.patch(f"note-types/{note['note_type_id']}/", {"fields": fields}, status=202)
    alice.finish_jobs()
    alice.patch(f"notes/{note['id']}/", {"fields": {"Example": "kept"}})

    assert alice.undo({"id": edit["change"]})["left"] == 0

    assert alice.get(f"notes/{note['id']}/")["fields"] == {"Front": "eins", "Back": "one", "Example": "kept"}

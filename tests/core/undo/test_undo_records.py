"""Imports and other changes share one undo record, and one rule for rows that were edited since."""

from datetime import timedelta

import pytest
from django.urls import reverse

from collection.editing.purging import purge
from core.accounts import links
from core.basics.days import now_ms
from core.models import Change, ChangePart, Import, Note
from core.undo import restoring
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
    assert set(ChangePart.objects.get().columns) == {"tags", "folded_tags", "modified_ms"}


@pytest.mark.parametrize(("action", "extra"), [("flag", {"flag": 1}), ("set_due", {"days": "3"})])
def test_rows_that_changed_again_are_left_and_counted(alice, client, action, extra):
    cards = [alice.new_card() for _ in range(3)]
    change = alice.act(action, cards, **extra)
    alice.act("flag", cards[:2], flag=2)
    alice.act("reset", cards[:2])
    later = [alice.card(card) for card in cards[:2]]

    client.post(links.login_url(alice.user))
    page = client.post(f"/changes/{change['id']}/undo/", follow=True).text
    assert "2 items had changed again since" in page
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
        "1 item had changed again since"
        in client.get(reverse("import-report", args=[overwriting_import.pk])).text
    )


def test_an_import_is_not_undone_as_an_ordinary_change(alice, client, overwriting_import):
    change = Change.objects.get(made_by_import=overwriting_import)
    client.post(links.login_url(alice.user))
    assert alice.get("changes/")["results"] == []
    assert "Recent changes" not in client.get("/").text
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

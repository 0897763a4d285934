"""Fits, retention, plans, reading decks and classes reach the devices, and their answers count here."""

import time
from datetime import timedelta
from uuid import uuid4

import pytest
from pytest import approx

from collection.formats.anki.cards import CardRow
from core.basics.days import to_date
from core.models import Card
from integrations.sync.models import Entry
from integrations.sync.tasks import queue_bridges
from integrations.sync.wire.kinds import Kind
from scheduling.card_state.memory_columns import memory_state_of
from scheduling.memory.models.fsrs6 import Fsrs6
from tests.support.files import write_table
from tests.support.histories import give_history, simulated_history
from tests.support.learner import AGAIN, EASY, GOOD, Learner
from tests.support.sync_calls import RawDevice
from tests.support.syncing import assert_agreement, own_card, settle

WEIGHTS = [0.5, 2.5, 7.25, 21.0, *Fsrs6().w[4:]]


def test_weights_and_memory_states_go_out_without_overriding_an_unsynced_answer(web, phone):
    for text in ("one", "two"):
        phone.answer(text, EASY)
    settle(web, phone)
    phone.answer("two", AGAIN)
    time.sleep(1.1)
    web.post("parameter-sets/", {"weights": WEIGHTS}, status=201)
    web.finish_jobs()
    settle(web, phone)
    assert phone.col.decks.get_config(1)["fsrsParams6"] == approx(WEIGHTS)
    assert (phone.card("one").memory_state.stability, phone.card("two").lapses) == (approx(21), 1)
    assert_agreement(web, phone)


def test_weights_from_a_device_are_used_here_until_the_learner_has_their_own(web, phone):
    phone.answer("one", EASY)
    phone.col.decks.update_config(phone.col.decks.get_config(1) | {"fsrsParams6": WEIGHTS})
    settle(web, phone)
    assert own_card(web, "one").stability == approx(21)


def test_a_locked_retention_goes_out_again_after_a_device_has_changed_it(web, phone):
    admin = Learner("admin", is_admin=True)
    admin.patch("admin/retention/", {"default": 0.85, "locked": True})
    phone.sync()
    assert phone.col.decks.get_config(1)["desiredRetention"] == approx(0.85)
    phone.col.decks.update_config(phone.col.decks.get_config(1) | {"desiredRetention": 0.75})
    phone.change_deck("Words", desiredRetention=95)
    settle(web, phone)
    retentions = (
        phone.col.decks.get_config(1)["desiredRetention"],
        phone.col.decks.by_name("Words")["desiredRetention"],
    )
    assert retentions == (approx(0.85), 85)


def test_fsrs_is_turned_on_only_from_the_page(web, new_device):
    device = new_device()
    device.add("one", "")
    device.answer("one", EASY)
    settle(web, device.upload())
    assert (device.col.get_config("fsrs", False), device.card("one").memory_state) == (False, None)
    assert "Turn on FSRS" in web.pages.get("/settings/anki/").text
    web.pages.post("/settings/anki/fsrs/")
    assert "Turn on FSRS" not in web.pages.get("/settings/anki/").text
    device.sync()
    assert device.col.get_config("fsrs")
    assert device.card("one").memory_state.stability == approx(own_card(web, "one").stability, abs=0.001)


def test_a_holidays_due_dates_go_out(web, phone):
    phone.answer("one", EASY)
    settle(web, phone)
    due_day, due = own_card(web, "one").due_day, phone.card("one").due
    web.post(
        "plans/",
        {"kind": "holiday", "first_day": str(to_date(due_day - 1)), "last_day": str(to_date(due_day + 1))},
        status=201,
    )
    phone.sync()
    assert phone.card("one").due - due == own_card(web, "one").due_day - due_day != 0
    assert len(phone.log) == 1


def test_a_reading_deck_offers_no_cards_on_a_device_and_stays_one(web, phone):
    web.post("decks/", {"name": "Quotes", "mode": "reading"}, status=201)
    card = web.new_card("Quotes", Front="quote", Back="")
    web.post("accesses/", {"accesses": [{"card": card, "key": str(uuid4())}]})
    phone.sync()
    phone.col.decks.select(phone.col.decks.id("Quotes"))
    assert (phone.col.sched.counts(), phone.log, "quote" in phone.fronts) == ((0, 0, 0), [], True)
    settle(web, phone.force_upload())
    assert web.get(f"decks/{web.deck('Quotes')}/")["mode"] == "reading"


def test_a_card_that_was_buried_here_returns_on_a_device_the_next_day(alice, clock):
    card, device = alice.new_card(), RawDevice(alice.user)
    alice.act("bury", [card])

    def queue():
        device.call("sync/meta", {"v": 11})
        return CardRow(*Entry.objects.get(kind=Kind.CARD).value).queue

    assert queue() == -3
    clock.shift(timedelta(days=1))
    assert queue() == 0


def test_a_class_deck_and_its_corrections_reach_a_pupils_device_whose_answers_the_teacher_sees(web, phone):
    teacher = Learner("teacher", is_admin=True)
    note = teacher.note("French", Front="le chat", Back="dog")
    group = teacher.post("groups/", {"name": "7b"}, status=201)["id"]
    teacher.post(f"groups/{group}/members/", {"username": "ann"}, status=201)
    share = teacher.post("shares/", {"deck": teacher.deck("French"), "group": group}, status=201)["id"]
    teacher.finish_jobs()
    phone.sync()
    phone.answer("le chat", EASY)

    basic = teacher.get(f"note-types/{Card.objects.get(pk=note['cards'][0]).note.note_type_id}/")
    teacher.patch(
        f"note-types/{basic['id']}/", {"fields": [*basic["fields"], {"name": "Gender"}]}, status=202
    )
    teacher.finish_jobs()
    teacher.patch(f"notes/{note['id']}/", {"fields": {"Back": "cat", "Gender": "m"}})
    teacher.client.post(f"/api/v1/shares/{share}/publish/")
    teacher.finish_jobs()
    settle(web, phone)  # This fails if a full sync is needed.

    assert (phone.note("le chat").fields, phone.card("le chat").type) == (["le chat", "cat", "m"], 2)
    assert [
        (each["username"], each["answers"]) for each in teacher.get(f"shares/{share}/report/")["learners"]
    ] == [("ann", 1)]
    assert_agreement(web, phone)


def test_beat_prepares_a_large_change_but_leaves_a_small_one_to_the_next_sync(web, phone, tmp_path):
    web.new_card()
    queue_bridges()
    assert (web.finish_jobs(), web.get("sync/")["busy"]) == ([], False)
    web.import_file(write_table(tmp_path / "words.csv", 600))
    assert web.get("sync/")["busy"]
    queue_bridges()
    assert (web.finish_jobs(), web.get("sync/")["busy"]) == (["sync"], False)
    phone.sync()
    assert phone.col.note_count() == 604


@pytest.mark.slow
def test_a_devices_answers_keep_the_context_model_as_a_rebuild_would(web, phone):
    give_history(web, simulated_history())
    web.patch("model/", {"pinned": "context"})
    web.run("optimize")
    web.finish_jobs()
    for text, rating in (("one", GOOD), ("two", AGAIN), ("one", GOOD), ("three", EASY)):
        phone.answer(text, rating)
    phone.sync()
    assert web.finish_jobs() == ["sync"]
    live = [own_card(web, text).stability for text in ("one", "two", "three")]
    web.run("replay")
    assert [own_card(web, text).stability for text in ("one", "two", "three")] == approx(live, rel=0.01)
    phone.sync()
    assert phone.card("three").memory_state.stability == approx(
        memory_state_of(own_card(web, "three")).fsrs6.stability, rel=0.01
    )

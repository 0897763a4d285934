"""A full upload is merged into what the site has, and can be undone."""

import shutil
import time

import pytest

from core.models import Card, Import, MediaFile, Note, NoteType, Review
from integrations.sync.models import Entry, Mirror
from tests.support.files import shared
from tests.support.learner import EASY
from tests.support.syncing import assert_agreement, own_card, settle


def test_an_upload_deletes_only_what_the_device_had_and_never_history(web, phone, laptop):
    web.answer(own_card(web, "three").pk)
    settle(web, phone, laptop)
    web.answer(web.new_card(Front="from the site", Back=""))
    web.patch(f"notes/{own_card(web, 'one').note_id}/", {"fields": {"Back": "edited here"}})
    laptop.add("from the laptop", "")
    laptop.answer("two", EASY)
    laptop.sync()
    phone.col.remove_notes([phone.note("three").id])
    phone.add("from the phone", "")
    phone.force_upload()
    settle(web, phone)

    assert phone.fronts == ["from the laptop", "from the phone", "from the site", "one", "two"]
    assert (phone.note("one")["Back"], phone.card("two").type, len(phone.log)) == ("edited here", 2, 3)
    assert laptop.try_sync() == "FULL_SYNC"
    assert_agreement(web, phone, laptop.download())


def test_an_upload_of_an_unrelated_collection_deletes_nothing_even_with_a_known_key(web, phone, new_device):
    phone.answer("one")
    settle(web, phone)
    phone.col.set_config("addon", "kept")
    phone.col.decks.new_filtered("Filtered")
    phone.col.decks.update_config(phone.col.decks.get_config(1) | {"addon": "preset"})
    phone.change_deck("Words", addon="deck")
    settle(web, phone)
    other = new_device()
    other.auth = phone.auth
    other.add("unrelated", "")
    other.upload()
    settle(web, other)
    assert other.fronts == ["one", "three", "two", "unrelated"]
    col = other.col
    assert (col.get_config("fsrs"), col.get_config("addon"), col.decks.by_name("Filtered")["dyn"]) == (
        True,
        "kept",
        1,
    )
    assert (col.decks.get_config(1)["addon"], col.decks.by_name("Words")["addon"]) == ("preset", "deck")
    assert NoteType.objects.filter(name__startswith="Cloze").count() == 1
    assert_agreement(web, other)


def test_an_upload_of_the_devices_own_backup_keeps_what_came_later(web, phone, new_device, tmp_path):
    phone.col.close()
    shutil.copy(phone.col.path, backup := tmp_path / "backup.anki2")
    phone.col.reopen()
    phone.add("later", "")
    phone.answer("one", EASY)
    settle(web, phone)
    restored = new_device(backup)
    restored.auth = phone.auth
    restored.force_upload()
    settle(web, restored)
    assert ("later" in restored.fronts, restored.card("one").type) == (True, 2)
    assert_agreement(web, restored)


def test_an_upload_can_be_undone_on_the_page_and_keeps_every_answer(web, phone):
    phone.col.remove_notes([phone.note("one").id])
    phone.edit("two", Back="ruined")
    phone.answer("three", EASY)
    phone.add("added", "")
    phone.force_upload()
    web.finish_jobs()
    web.new_card(Front="made afterwards", Back="")
    assert own_card(web, "one") is None

    assert "Undo the upload" in web.pages.get("/settings/anki/").text
    web.pages.post("/settings/anki/undo-upload/")
    web.finish_jobs()
    assert "Undo the upload" not in web.pages.get("/settings/anki/").text
    assert phone.try_sync() == "FULL_SYNC"
    phone.download()
    assert phone.fronts == ["added", "made afterwards", "one", "three", "two"]
    assert (phone.note("two")["Back"], phone.card("three").type, len(phone.log)) == ("back of two", 2, 1)
    assert set(Entry.objects.values_list("generation", flat=True)) == {Mirror.objects.get().generation}
    assert_agreement(web, phone)


def test_an_upload_brings_new_and_reordered_fields_and_templates(web, phone):
    models = phone.col.models
    phone.add("both", "ways", note_type="Basic (and reversed card)")
    phone.answer("both", EASY)
    settle(web, phone)
    reversed_type, basic = models.by_name("Basic (and reversed card)"), models.by_name("Basic")
    models.reposition_template(reversed_type, reversed_type["tmpls"][1], 0)
    models.add_field(basic, models.new_field("Hint"))
    models.reposition_field(basic, basic["flds"][2], 1)
    for note_type in (reversed_type, basic):
        models.update_dict(note_type)
    phone.upload()
    settle(web, phone)

    assert NoteType.objects.get(name="Basic").field_names == ["Front", "Hint", "Back"]
    assert list(own_card(web, "both").note.cards.order_by("ord").values_list("reps", flat=True)) == [0, 1]
    assert len(models.all()) == NoteType.objects.count()
    assert_agreement(web, phone)


def test_syncing_after_an_import_makes_no_doubles_and_undoing_the_import_keeps_the_upload(
    web, new_device, tmp_path
):
    device = new_device()
    for front in ("one", "two", "three"):
        device.add(front, "", deck="Words")
        device.answer(front, EASY)
    device.col.close()
    shutil.copy(device.col.path, file := tmp_path / "exported.anki2")
    device.col.reopen()
    web.import_file(file)
    time.sleep(1)
    web.patch(f"notes/{own_card(web, 'one').note_id}/", {"fields": {"Back": "edited here"}})
    web.answer(own_card(web, "two").pk)
    device.edit("three", Back="edited there")
    device.answer("three")
    assert (device.try_sync(), "choose Upload" in device.reply.server_message) == ("FULL_SYNC", True)
    device.upload()
    settle(web, device)

    def counts():
        return [model.objects.count() for model in (Note, Card, Review, NoteType)]

    assert counts() == [3, 3, 5, 6]
    assert [device.note(text)["Back"] for text in ("one", "three")] == ["edited here", "edited there"]
    web.post(f"imports/{Import.objects.get().pk}/undo/")
    settle(web, device)
    assert (counts(), device.fronts) == ([3, 3, 5, 6], ["one", "three", "two"])
    assert_agreement(web, device)


def test_cards_that_our_tables_cannot_hold_stay_in_anki_and_are_reported(web, new_device):
    device = new_device()
    for front in ("twice", "orphan", "same guid"):
        device.add(front, "")
        device.answer(front)
    db, twice = device.col.db, device.card("twice")
    row = db.first("select * from cards where id = ?", twice.id)
    db.execute(f"insert into cards values ({', '.join('?' * len(row))})", twice.id + 10**6, *row[1:])
    db.execute("update notes set guid = ? where id = ?", twice.note().guid, device.note("same guid").id)
    db.execute("delete from notes where id = ?", device.note("orphan").id)
    before = device.contents()
    device.upload()
    settle(web, device)

    assert (web.cards.count(), web.reviews.count()) == (2, 3)
    assert {key: new_device().download().contents()[key] for key in ("notes", "log")} == {
        key: before[key] for key in ("notes", "log")
    }
    assert device.col.card_count() == 4
    page = web.pages.get("/settings/anki/").text
    assert "Cards that a note has twice (their answers are kept): 1" in page
    assert "Cards whose note is missing (their answers are kept): 1" in page


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "was_imported"),
    [("kanji-collection.anki2", False), ("kanji-collection.anki2", True), ("mathjax-images-zstd.apkg", True)],
)
def test_a_real_collection_arrives_whole(web, new_device, name, was_imported):
    device = new_device(file := shared(f"samples/{name}"))
    if device.col.sched_ver() == 1:
        device.col.upgrade_to_v2_scheduler()
    device.database_problems()  # The old collection needs some repairs of its own.
    if was_imported:
        web.import_file(file)
    web.patch("model/", {"fits_nightly": False})
    before = device.contents()
    device.upload().sync_media()
    settle(web, device)

    second = new_device().download()
    second.sync_media()
    assert {key: second.contents()[key] for key in ("notes", "log")} == {
        key: before[key] for key in ("notes", "log")
    }
    assert (second.media, MediaFile.objects.count()) == (device.media, len(device.media))
    assert_agreement(web, device, second)


def test_a_card_that_a_device_has_made_anew_does_not_double_the_answers_of_the_earlier_one(web, phone):
    phone.answer("one", EASY)
    settle(web, phone)
    note = phone.note("one")
    phone.col.db.execute("delete from cards where nid = ?", note.id)
    phone.col.after_note_updates([note.id], mark_modified=False, generate_cards=True)
    settle(web, phone.force_upload())
    assert (web.reviews.count(), len(phone.log), own_card(web, "one").reps) == (1, 1, 0)
    assert_agreement(web, phone)


def test_a_second_upload_with_unsynced_answers_keeps_the_field_that_the_first_has_added(web, phone, laptop):
    phone.answer("one", EASY)
    phone.edit("two", Back="edited")
    laptop.sync()
    web.note(Front="from the site", Back="")
    models = laptop.col.models
    models.add_field(basic := models.by_name("Basic"), models.new_field("Hint"))
    models.update_dict(basic)
    laptop.edit("two", Hint="a hint")
    laptop.upload()
    settle(web, phone.upload())
    assert (phone.note("two").fields, phone.card("one").type) == (["two", "edited", "a hint"], 2)
    assert phone.note("from the site").keys() == ["Front", "Back", "Hint"]
    assert NoteType.objects.filter(fields__0__name="Front", name__in=["Basic", "Basic+"]).count() == 1
    assert_agreement(web, phone, laptop.download())


def test_two_uploads_that_each_add_a_field_keep_both(web, phone, laptop):
    for device, name in ((laptop, "Hint"), (phone, "Example")):
        device.col.models.add_field(
            basic := device.col.models.by_name("Basic"), device.col.models.new_field(name)
        )
        device.col.models.update_dict(basic)
        device.edit("two", **{name: name.lower()})
        settle(web, device.upload())
    assert phone.note("two").items()[2:] == [("Example", "example"), ("Hint", "hint")]
    assert_agreement(web, phone)


def test_undoing_an_upload_brings_back_a_removed_field_with_its_text(web, phone):
    models = phone.col.models
    models.remove_field(basic := models.by_name("Basic"), basic["flds"][1])
    models.update_dict(basic)
    settle(web, phone.upload())
    assert own_card(web, "one").note.fields == ["one"]
    web.pages.post("/settings/anki/undo-upload/")
    assert phone.download().note("one").fields == ["one", "back of one"]
    assert_agreement(web, phone)


def test_an_upload_does_not_bring_back_what_was_deleted_without_the_device_knowing(web, phone, laptop):
    phone.add("in a deck", "", deck="Gone")
    settle(web, phone, laptop)
    laptop.col.remove_notes([laptop.note("one").id])
    laptop.sync()
    web.finish_jobs()
    web.act("delete", [own_card(web, "two").pk])
    web.delete(f"decks/{web.deck('Gone')}/")
    settle(web, phone.force_upload())
    assert (phone.fronts, phone.col.decks.by_name("Gone")) == (["three"], None)
    assert_agreement(web, phone)


def test_an_upload_keeps_a_field_that_was_added_here_without_the_device_knowing(web, phone):
    basic = web.get(f"note-types/{own_card(web, 'one').note.note_type_id}/")
    web.patch(f"note-types/{basic['id']}/", {"fields": [*basic["fields"], {"name": "Hint"}]}, status=202)
    web.finish_jobs()
    web.patch(f"notes/{own_card(web, 'one').note_id}/", {"fields": {"Hint": "a hint"}})
    phone.add("four", "")
    settle(web, phone.force_upload())
    assert [phone.note(text)["Hint"] for text in ("one", "four")] == ["a hint", ""]
    assert phone.note("four").note_type()["name"] == "Basic"
    assert_agreement(web, phone)

"""Compares the protocol with Anki's own server, cuts connections, and syncs two devices at once."""

import pytest
from anki.errors import BackendError, NetworkError, SyncError

from collection.formats.anki.database import checked_tables, open_database
from collection.formats.anki.metadata import read_metadata
from integrations.sync.models import Entry, LogBlock
from tests.integrations.sync.conftest import PASSWORD
from tests.support.anki_device import reference_server
from tests.support.learner import AGAIN, EASY
from tests.support.syncing import assert_agreement, own_card, settle

CALLS = ("start", "applyGraves", "applyChanges", "chunk", "applyChunk", "sanityCheck2", "finish")


def two_devices_take_turns(first, second):
    """Return what the devices were told and what they hold, without the ids, which are times."""
    seen = [first.try_sync()]
    for number in range(300):  # These do not fit into one chunk.
        first.add(f"note {number:03}", "", deck="A::B", tags=[f"tag{number % 3}"])
    seen += [first.try_sync(), first.upload().try_sync(), second.try_sync(), second.download().try_sync()]
    first.answer("note 001", AGAIN)
    first.col.remove_notes(first.col.find_notes("note 1* -note*0*"))
    first.col.tags.bulk_add(first.col.find_notes(""), "all")
    first.col.set_config("addon", [1])
    first.col.media.write_data("a.png", b"first")
    first.sync()
    second.edit("note 111", Back="edited, but deleted on the other device")
    second.add("from the second", "", deck="C")
    second.col.decks.add_config("Another preset")
    second.col.media.write_data("a.png", b"second")
    second.col.media.write_data("b.png", b"other")
    second.col.set_config("addon", [2])
    for device in (first, second, first):
        seen.append(device.try_sync())
        device.sync_media()
    assert first.contents() == second.contents()
    note_type = first.col.models.by_name("Basic")
    first.col.models.add_field(note_type, first.col.models.new_field("Third"))
    first.col.models.update_dict(note_type)
    seen += [first.try_sync(), first.upload().try_sync(), second.try_sync(), second.download().try_sync()]
    assert first.contents() == second.contents()
    col = second.col
    notes = sorted(col.db.all("select flds, tags, reps, queue from notes n join cards on nid = n.id"))
    names = [
        sorted(each["name"] for each in objects) for objects in (col.decks.all(), col.decks.all_config())
    ]
    return seen, notes, names, col.tags.all(), col.get_config("addon"), second.media, len(second.log)


@pytest.mark.slow
def test_devices_end_as_they_do_with_ankis_own_server(new_device, tmp_path):
    with reference_server(tmp_path / "reference", "ann", PASSWORD) as url:
        expected = two_devices_take_turns(new_device(url=url), new_device(url=url))
    assert two_devices_take_turns(new_device(), new_device()) == expected


def test_an_uploads_metadata_is_read_exactly_as_anki_itself_gives_it(new_device):
    device = new_device()
    col = device.col
    device.add("one", "", deck="A::B")
    device.answer("one")
    device.change_deck("A", md=True, desc="é", newLimit=0, desiredRetention=85, addon=[1])
    device.change_deck("A::B", reviewLimitToday={"limit": 3, "today": 1})
    col.decks.new_filtered("Filtered")
    preset = col.decks.add_config("Other")
    preset["new"] |= {"addon": 1, "order": 0, "delays": [0.5]}
    col.decks.update_config(preset | {"timer": 1, "secondsToShowQuestion": 2.5, "waitForAudio": False})
    expected = device.contents()
    col.close()
    with open_database(col.path) as db:
        metadata = read_metadata(db, checked_tables(db))
    col.reopen()
    for name in ("note_types", "decks", "presets"):
        read = {each["id"]: {k: v for k, v in each.items() if k != "mod"} for each in getattr(metadata, name)}
        assert read == expected[name]


def test_a_connection_that_drops_at_any_call_applies_all_of_a_round_or_nothing(web, server, phone, laptop):
    def mirror():
        return sorted(Entry.objects.values_list("pk", "usn", "data")), list(
            LogBlock.objects.values_list("count")
        )

    faults = [(call, moment) for call in CALLS for moment in ("before", "after")]
    for number, fault in enumerate(faults):
        phone.add(f"added {number:02}", "")
        phone.col.remove_notes([phone.add("gone", "").id])
        phone.answer(f"added {number:02}", EASY)
        before, server.fault = mirror(), fault
        with pytest.raises((NetworkError, SyncError)):
            phone.sync()
        server.fault = None
        assert (mirror() == before) == (fault != ("finish", "after")), fault
    settle(web, laptop, phone)
    assert web.reviews.count() == len(faults)
    assert_agreement(web, phone, laptop)


def test_a_device_that_starts_during_anothers_sync_ends_that_one_without_harm(web, server, phone, laptop):
    phone.answer("one", EASY)
    laptop.answer("two", EASY)
    server.before_call["applyChunk"] = laptop.sync
    with pytest.raises(SyncError, match="Only one copy"):
        phone.sync()
    assert len(laptop.log) == 1
    settle(web, phone, laptop)
    assert_agreement(web, phone, laptop)


def test_a_change_on_the_site_during_a_sync_waits_for_the_next(web, server, phone):
    phone.answer("one", EASY)
    server.before_call["applyChunk"] = lambda: (web.answer(own_card(web, "two").pk), web.run("sync"))
    phone.sync()
    assert len(phone.log) == 1
    phone.sync()
    assert len(phone.log) == 2


def test_an_upload_between_anothers_first_two_calls_stops_that_sync(web, server, phone, laptop):
    phone.answer("one")
    server.before_call["start"] = laptop.force_upload
    with pytest.raises(SyncError):
        phone.sync()
    assert phone.try_sync() == "FULL_SYNC"


def test_the_address_may_end_in_sync(phone, new_device, server):
    device = new_device(url=f"{server.url}sync/").download()
    device.sync_media()
    assert device.fronts == phone.fronts


def test_an_empty_account_can_be_downloaded_and_then_filled(web, new_device):
    device = new_device()
    device.add("dropped by the download", "")
    device.download().add("first", "")
    settle(web, device)
    assert own_card(web, "first").deck.name == "Default"
    assert_agreement(web, device)


def test_a_large_change_is_left_to_the_job_and_the_device_is_told_to_wait(web, phone, monkeypatch):
    monkeypatch.setattr("integrations.sync.bridge.running._REQUEST_SECONDS", 0)
    web.new_card(Front="new", Back="")
    with pytest.raises(BackendError, match="still working"):
        phone.col.sync_collection(phone.auth, sync_media=False)
    assert (web.get("sync/")["busy"], "<progress" in web.pages.get("/").text) == (True, True)
    web.finish_jobs()
    assert not web.get("sync/")["busy"]
    phone.sync()
    assert "new" in phone.fronts

import pytest
from django.core.files.storage import default_storage
from django.db.models import RestrictedError

from collection.importing import importer, undoing
from collection.importing.notes import NoteWriter
from core.jobs.running import Paused, run_in_this_process
from core.media.store import blob_path
from core.models import Import, Job, MediaFile, Note
from tests.support.files import ANKI
from tests.support.learner import EASY
from tests.support.packages import GUIDS, card_of, edited_package, everything

ADDED = ("notes", "cards", "reviews", "media", "decks", "updated_notes", "updated_cards")
NEW_EDITION = f"""
    update notes set flds = 'Capital of Veloria?' || char(31) || 'New Ambry',
    tags = ' moved ', mod = 1776239999
    where guid = '{GUIDS["basic"]}'
"""


def undo_latest(learner):
    entry = Import.objects.owned_by(learner.user).filter(undone_at=None).latest("pk")
    job = Job.objects.get(pk=learner.post(f"imports/{entry.pk}/undo/")["id"])
    assert run_in_this_process(job, lambda *_: None).status == "done"


@pytest.mark.parametrize("second", ["current.apkg", "legacy.apkg", "no-scheduling.apkg"])
def test_the_same_collection_adds_nothing_twice(alice, second):
    alice.import_file(ANKI / "current.apkg")
    before = everything(alice)

    report = alice.import_file(ANKI / second)

    assert {key: report[key] for key in ADDED} == dict.fromkeys(ADDED, 0)
    assert everything(alice) == before


def test_a_moved_and_studied_card_keeps_its_deck_and_history(alice):
    alice.import_file(ANKI / "no-scheduling.apkg")
    card = card_of(alice, "basic")
    alice.cards.filter(pk=card.pk).update(deck=alice.deck("Mine"))
    studied = alice.answer(card.pk, EASY)["card"]

    for name in ("no-scheduling.apkg", "current.apkg"):
        alice.import_file(ANKI / name)
        assert alice.cards.count() == 82
        assert all(
            alice.card(card.pk)[key] == studied[key] for key in ("deck", "due", "stability", "version")
        )
    assert card.reviews.count() == 1 + 5


def test_unstudied_cards_gain_history_schedule_and_presets(alice, bob):
    alice.import_file(ANKI / "no-scheduling.apkg")
    alice.import_file(ANKI / "current.apkg")
    bob.import_file(ANKI / "current.apkg")
    # The package without scheduling has this new card in another deck. The second import has no progress for
    # the card and does not move it, so the test does.
    alice.cards.filter(pk=card_of(alice, "filtered-new").pk).update(deck=alice.deck("General"))

    ours, direct = everything(alice), everything(bob)
    for key in ("Card", "Review", "Preset"):
        assert [(a, b) for a, b in zip(ours[key], direct[key], strict=True) if a != b] == []
    assert set(direct["Deck"]) <= set(ours["Deck"])
    assert "leech" in card_of(alice, "leech").note.tags


def test_a_newer_edition_updates_notes_and_keeps_progress_and_an_older_one_does_not(alice, tmp_path):
    alice.import_file(ANKI / "current.apkg")
    before = everything(alice)["Card"]

    assert alice.import_file(edited_package(tmp_path, NEW_EDITION))["updated_notes"] == 1
    older = alice.import_file(ANKI / "current.apkg")

    note = card_of(alice, "basic").note
    assert (note.fields[1], note.tags, everything(alice)["Card"]) == ("New Ambry", "moved", before)
    assert any("your version is newer: 1" in line for line in older["warnings"])


def test_a_newer_edition_may_add_a_field_and_restyle(alice, tmp_path):
    def change(types):
        types["Basic"]["flds"].append({"name": "Source"})
        types["Basic"]["mod"] = types["Cloze"]["mod"] = 1776239999
        types["Cloze"]["css"] = "/* new */"

    alice.import_file(ANKI / "current.apkg")
    alice.import_file(edited_package(tmp_path, NEW_EDITION, models=change))

    assert alice.cards.count() == 82
    assert card_of(alice, "basic").note.note_type.field_names == ["Front", "Back", "Source"]
    assert card_of(alice, "cloze-two").note.note_type.css == "/* new */"


def test_another_deck_with_the_same_ids_and_media_names_stays_apart(alice, tmp_path):
    alice.import_file(ANKI / "current.apkg")
    other = edited_package(
        tmp_path, "update notes set guid = 'other' || guid", media={"red square.png": b"blue"}
    )

    reports = [alice.import_file(other) for _ in range(2)]
    assert [[report[key] for key in ADDED[:4]] for report in reports] == [[66, 82, 766, 1], [0, 0, 0, 0]]

    renamed = MediaFile.objects.get(size=4).name
    assert renamed in Note.objects.get(guid="other" + GUIDS["image-space"]).fields[0]
    assert "red square.png" in card_of(alice, "image-space").note.fields[0]


def test_undo_leaves_an_empty_account_empty(alice):
    alice.import_file(ANKI / "current.apkg")
    alice.run("optimize")
    digest = MediaFile.objects.first().digest

    undo_latest(alice)

    alice.user.refresh_from_db()
    assert not any(everything(alice).values())
    assert (alice.user.active_parameters, alice.get("stats/calibration/")["n"]) == (None, 0)
    assert not default_storage.exists(blob_path(digest))


def test_undo_restores_what_was_overwritten_latest_first(alice, tmp_path):
    alice.import_file(ANKI / "no-scheduling.apkg")
    before = everything(alice)
    alice.import_file(edited_package(tmp_path, NEW_EDITION))

    alice.post(f"imports/{Import.objects.earliest('pk').pk}/undo/", status=409)
    undo_latest(alice)

    assert everything(alice) == before


def test_undo_keeps_own_notes_and_answers_and_a_new_import_reattaches_the_answers(alice):
    alice.import_file(ANKI / "current.apkg")
    own = alice.new_card("Medicine::Anatomy")
    studied = alice.answer(card_of(alice, "basic").pk)["card"]

    undo_latest(alice)
    assert ([card.pk for card in alice.cards], alice.reviews.count()) == ([own], 1)
    assert [deck["name"] for deck in alice.get("decks/")["results"]] == ["Medicine", "Medicine::Anatomy"]

    assert alice.import_file(ANKI / "current.apkg")["cards"] == 82
    assert all(alice.card(studied["id"])[key] == studied[key] for key in ("due", "stability", "deck_name"))


def test_answers_given_at_any_step_of_an_undo_stay_as_history(alice, monkeypatch):
    monkeypatch.setattr(undoing, "_ROWS_PER_CHUNK", 30)
    alice.import_file(ANKI / "no-scheduling.apkg")
    job = Job.objects.get(pk=alice.post(f"imports/{Import.objects.get().pk}/undo/")["id"])
    acknowledged = []

    def answer_a_card(progress, stage):
        if card := alice.cards.filter(reviews=None).order_by("pk").first():
            acknowledged.append(alice.answer(card.pk)["review"]["id"])

    assert run_in_this_process(job, answer_a_card).status == "done"

    assert len(acknowledged) >= 4
    assert sorted(alice.reviews.values_list("pk", flat=True)) == acknowledged
    assert (alice.cards.count(), Note.objects.count()) == (0, 0)


def test_a_card_that_is_added_to_a_note_and_answered_during_an_undo_stays_as_history(alice):
    alice.import_file(ANKI / "no-scheduling.apkg")
    note = Note.objects.filter(note_type__name="Cloze").earliest("pk")
    job = Job.objects.get(pk=alice.post(f"imports/{Import.objects.get().pk}/undo/")["id"])
    acknowledged = []

    def add_a_deletion_once_the_undo_has_listed_its_cards(progress, stage):
        if progress > 0 and not acknowledged:
            alice.patch(f"notes/{note.pk}/", {"fields": {"Text": "{{c9::new}}"}})
            acknowledged.append(alice.answer(alice.cards.get(ord=8).pk)["review"]["id"])

    assert run_in_this_process(job, add_a_deletion_once_the_undo_has_listed_its_cards).status == "done"

    assert [alice.reviews.get().pk] == acknowledged
    assert not Note.objects.exists()


def test_no_code_can_delete_a_card_that_has_reviews(alice):
    alice.answer(alice.new_card())
    with pytest.raises(RestrictedError):
        alice.cards.delete()


@pytest.mark.parametrize("interruption", [Paused, OSError(28, "No space left on device")])
def test_an_interrupted_import_resumes_or_rolls_back(alice, bob, monkeypatch, interruption):
    write, calls = NoteWriter.write, []

    def fail_on_the_third_chunk(self, records):
        calls.append(records)
        if len(calls) == 3:
            raise interruption
        write(self, records)

    bob.import_file(ANKI / "current.apkg")
    monkeypatch.setattr(importer, "_CHUNK_COST", 300)
    monkeypatch.setattr(NoteWriter, "write", fail_on_the_third_chunk)
    job = alice.try_import(ANKI / "current.apkg")

    if interruption is Paused:
        assert (job.attempt, job.result["notes"], job.result["reviews"]) == (2, 66, 766)
        assert everything(alice) == everything(bob)
    else:
        assert job.error == "The server’s disk is full."
        assert not any(everything(alice).values())
        assert all(default_storage.exists(blob_path(file.digest)) for file in MediaFile.objects.all())

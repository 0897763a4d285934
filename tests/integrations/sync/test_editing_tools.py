"""What AnkiConnect and the editing tools change reaches a device without a full sync."""

from tests.support.ankiconnect import Program, encoded
from tests.support.files import SOURCES
from tests.support.syncing import assert_agreement, own_card, settle


def test_a_programs_notes_and_files_reach_the_device_under_the_same_ids(web, phone):
    anki = Program(web)
    sound = {"filename": "a.mp3", "data": encoded(b"first"), "fields": ["Back"]}
    note_id = anki.addNote(
        note={"deckName": "Words", "modelName": "Basic", "fields": {"Front": "four"}, "audio": sound}
    )
    for name in ("obsidian-basic.md", "clippings-english.txt"):
        web.import_file(SOURCES / name)
    settle(web, phone)
    phone.sync_media()
    assert (phone.note("four").id, phone.media) == (note_id, {"a.mp3": b"first"})
    assert anki.findCards(query="one front:one") == [phone.card("one").id]

    anki.storeMediaFile(filename="a.mp3", data=encoded(b"second"))
    settle(web, phone)
    phone.sync_media()
    assert phone.media == {"a.mp3": b"second"}
    assert not phone.database_problems()


def test_another_note_type_and_its_undo_keep_an_answer_that_the_device_had_not_sent(web, phone):
    card = own_card(web, "one")
    mapping = {
        "source": card.note.note_type_id,
        "target": "Basic (and reversed card)",
        "fields": [1, 0],
        "templates": [None, 0],
    }
    phone.answer("one")
    change = web.act("change_type", [card.pk], mapping=mapping)

    settle(web, phone)
    assert_agreement(web, phone)
    assert [(each.ord, each.reps) for each in phone.col.get_note(card.note.source_id).cards()] == [
        (0, 0),
        (1, 1),
    ]

    web.undo(change)
    settle(web, phone)
    assert_agreement(web, phone)
    assert [(each.ord, each.reps) for each in phone.note("one").cards()] == [(0, 1)]

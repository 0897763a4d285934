"""Importing again never takes away what the learner has changed since."""

import random

import pytest

from collection.importing.note_plans import NotePlanner
from core.collection_rules.merging import NoteContent, base_of, merge_note
from core.models import MediaFile, Note, NoteType
from tests.collection.importing.test_importing_again import undo_latest
from tests.support.anki_oracle import visible_text
from tests.support.files import ANKI
from tests.support.packages import GUIDS, card_of, edited_package, everything

LATER = 1776239999


def edition(folder, front, back, tags="", *, mod=LATER, sql="", **changes):
    update = f"""update notes set flds = '{front}' || char(31) || '{back}', tags = ' {tags} ', mod = {mod}
        where guid = '{GUIDS["basic"]}'; {sql}"""
    return edited_package(folder, update, **changes)


@pytest.fixture
def note(alice, tmp_path):
    alice.import_file(edition(tmp_path, "Q", "A", "kept dropped unwanted", mod=LATER - 100))
    return card_of(alice, "basic").note


def content(note):
    note.refresh_from_db()
    return note.fields, set(note.tags.split())


def edit_type(learner, note, status=200, **design):
    learner.patch(f"note-types/{note.note_type_id}/", design, status=status)
    learner.finish_jobs()


def test_each_side_keeps_the_fields_and_tags_that_only_it_changed(alice, note, tmp_path):
    alice.patch(f"notes/{note.pk}/", {"fields": {"Back": "mine"}, "tags": ["kept", "dropped", "hard"]})

    report = alice.import_file(edition(tmp_path, "Q2", "A", "kept unwanted added"))

    assert content(note) == (["Q2", "mine"], {"kept", "hard", "added"})
    assert (report["updated_notes"], report["conflicting_notes"]) == (1, 0)


def test_a_conflict_keeps_the_learners_text_until_they_choose_the_files(alice, note, tmp_path):
    alice.patch(f"notes/{note.pk}/", {"fields": {"Back": "mine"}})
    path = edition(tmp_path, "Q2", "theirs")

    for _ in range(2):
        report = alice.import_file(path)
        assert (content(note)[0], report["conflicting_notes"]) == (["Q2", "mine"], 1)
    alice.import_file(path, if_conflict="replace")
    assert content(note)[0] == ["Q2", "theirs"]

    undo_latest(alice)
    assert content(note)[0] == ["Q2", "mine"]


def test_an_edition_that_was_undone_can_be_imported_again(alice, note, tmp_path):
    alice.import_file(edition(tmp_path, "Q2", "A2"))
    undo_latest(alice)
    assert content(note)[0] == ["Q", "A"]

    alice.import_file(edition(tmp_path, "Q2", "A2"))
    assert content(note)[0] == ["Q2", "A2"]


def test_an_edit_by_way_of_a_table_counts_as_the_learners_own(alice, note, tmp_path):
    (table := tmp_path / "fixes.csv").write_text("Q,mine")
    alice.import_file(table, match_scope="collection")

    alice.import_file(edition(tmp_path, "Q2", "A"))

    assert content(note)[0] == ["Q2", "mine"]


def test_renamed_and_added_fields_and_styling_survive_an_edition_that_adds_a_field(alice, note, tmp_path):
    fields = [{"ord": 0, "name": "Word"}, {"ord": 1, "name": "Front"}, {"name": "My hint"}]
    edit_type(alice, note, 202, fields=fields, css="/* mine */")
    alice.patch(f"notes/{note.pk}/", {"fields": {"My hint": "hint"}})

    def add_a_field(types):
        types["Basic"]["flds"].append({"name": "Source"})
        types["Basic"]["tmpls"][0]["afmt"] = "{{Back}} from {{Source}}"
        types["Basic"]["mod"] = LATER

    path = edition(tmp_path, "Q", "A2' || char(31) || 'book", models=add_a_field)
    alice.import_file(path)

    stored = alice.get(f"notes/{note.pk}/")["fields"]
    assert stored == {"Word": "Q", "Front": "A2", "My hint": "hint", "Source": "book"}
    assert card_of(alice, "basic").note.note_type.css == "/* mine */"
    assert visible_text(alice.card(card_of(alice, "basic").pk)["answer"]) == "A2 from book"
    before = everything(alice)
    assert alice.import_file(path)["unchanged_notes"] == 66
    assert everything(alice) == before


def test_an_edition_with_a_new_type_id_but_the_same_name_and_fields_updates(alice, note, tmp_path):
    def renumber(types):
        types["Basic"]["id"] += 5000

    sql = f"update notes set mid = mid + 5000 where mid = {note.note_type.source_id}"
    report = alice.import_file(edition(tmp_path, "Q2", "A", sql=sql, models=renumber))

    assert (report["notes"], content(note)[0]) == (0, ["Q2", "A"])


def test_an_edition_may_reorder_its_templates(alice, tmp_path):
    alice.import_file(ANKI / "legacy.apkg")
    note_type = NoteType.objects.get(name="Basic (and reversed card)")
    cards = alice.cards.filter(note__note_type=note_type).order_by("pk")
    before = [(card.pk, card.reviews.count(), alice.card(card.pk)["question"]) for card in cards]

    def reverse(types):
        types[note_type.name]["tmpls"].reverse()
        types[note_type.name]["mod"] = LATER

    notes = f"select id from notes where mid = {note_type.source_id}"
    sql = f"update cards set ord = 1 - ord where nid in ({notes})"
    report = alice.import_file(edited_package(tmp_path, sql, models=reverse))

    assert before
    assert [
        (card.pk, card.reviews.count(), alice.card(card.pk)["question"]) for card in cards.all()
    ] == before
    assert (report["cards"], report["reviews"]) == (0, 0)


def test_equal_guids_with_other_note_types_are_other_notes(alice):
    alice.import_file(ANKI / "spanish-to-english.apkg")
    first = list(Note.objects.order_by("pk").values_list("pk", "note_type", "fields"))

    reports = [alice.import_file(ANKI / "english-to-spanish.apkg") for _ in range(2)]

    assert list(Note.objects.order_by("pk").values_list("pk", "note_type", "fields"))[: len(first)] == first
    assert [report["notes"] for report in reports] == [len(first), 0]
    assert len(set(alice.cards.values_list("deck", flat=True))) == 2
    assert alice.import_file(ANKI / "spanish-to-english.apkg")["notes"] == 0


def test_a_flag_a_suspension_and_deck_options_stay_as_the_learner_set_them(alice, tmp_path):
    alice.import_file(ANKI / "legacy.apkg")
    card = card_of(alice, "basic")
    alice.post("cards/bulk/", {"action": "flag", "flag": 5, "cards": [card.pk]})
    alice.post("cards/bulk/", {"action": "suspend", "cards": [card.pk]})
    described = next(deck for deck in alice.get("decks/")["results"] if deck["description"])
    alice.patch(f"decks/{described['id']}/", {"description": ""})
    studied_in_anki = f"""insert into revlog values ({LATER}000, {card.source_id}, 0, 3, 77, 9, 2500, 900, 1);
        update cards set ivl = 77 where id = {card.source_id}"""

    alice.import_file(edited_package(tmp_path, studied_in_anki))

    card.refresh_from_db()
    assert (card.interval_days, card.flag, card.suspended) == (77, 5, True)
    assert alice.get(f"decks/{described['id']}/")["description"] == ""


def test_a_deletion_that_the_learner_removed_does_not_come_back(alice):
    alice.import_file(ANKI / "legacy.apkg")
    note = card_of(alice, "cloze-two").note
    alice.patch(f"notes/{note.pk}/", {"fields": {"Text": "{{c1::only}}"}})

    alice.import_file(ANKI / "legacy.apkg")

    assert [card.ord for card in alice.cards.filter(note=note)] == [0]


def test_undoing_an_import_keeps_a_picture_that_the_learners_own_note_uses(alice):
    alice.import_file(ANKI / "current.apkg")
    alice.note("Mine", Front='<img src="red square.png">')

    undo_latest(alice)

    assert [file.name for file in MediaFile.objects.all()] == ["red square.png"]


@pytest.mark.parametrize("seed", range(30))
def test_a_merge_loses_no_change_of_the_learner_and_a_second_one_changes_nothing(seed):
    chance = random.Random(seed)
    base, own, incoming = (
        NoteContent({name: chance.choice(["", "x", "y"]) for name in "abc"}, chance.sample("pqrs", 2))
        for _ in range(3)
    )

    merged = merge_note(base_of(base), own, incoming, replace=False, removes_tags=True)

    for name, text in merged.content.fields.items():
        assert text == (incoming if own.fields[name] == base.fields[name] else own).fields[name]
    assert set(own.tags) - set(base.tags) <= set(merged.content.tags)
    assert not (set(base.tags) - set(own.tags)) & set(merged.content.tags)
    assert merge_note(merged.base, merged.content, incoming, replace=False, removes_tags=True) == merged


def test_an_edit_made_while_a_chunk_is_being_planned_is_kept(alice, note, tmp_path, monkeypatch):
    plan, edits = NotePlanner.plan, [{"fields": {"Back": "mine"}}]

    def plan_and_then_edit(planner, records):
        plans = plan(planner, records)
        if edits and note.guid in [record.guid for record in records]:
            alice.patch(f"notes/{note.pk}/", edits.pop())
        return plans

    monkeypatch.setattr(NotePlanner, "plan", plan_and_then_edit)
    alice.import_file(edition(tmp_path, "Q2", "A"))

    assert content(note)[0] == ["Q2", "mine"]

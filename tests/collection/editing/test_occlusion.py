"""Image occlusion notes go to Anki and come from there. The mask editor is tested in browsers."""

from io import BytesIO

from anki.collection import ExportAnkiPackageOptions
from django.apps import apps

from collection.editing.media import store_media
from tests.support.anki_oracle import anki_collection
from tests.support.files import png
from tests.support.migrations import migration_named

MASKS = (
    "{{c1::image-occlusion:rect:left=.1:top=.2:width=.25:height=.1:oi=1}}<br>"
    "{{c2::image-occlusion:ellipse:left=.5:top=.5:rx=.1:ry=.05:oi=1}}<br>"
    "{{c2::image-occlusion:polygon:left=.6:top=.1:points=.6,.3 .7,.1 .8,.3:oi=1}}<br>"
    r"{{c0::image-occlusion:text:left=.05:top=.9:text=1\:50:scale=1.:fs=.04:oi=1}}<br>"
)


def occlusion_note(learner, **fields):
    store_media(learner.user, "map.png", BytesIO(png()), now_ms=0)
    return learner.note(note_type="Image Occlusion", Occlusion=MASKS, Image='<img src="map.png">', **fields)


def test_anki_opens_our_note_in_its_mask_editor_even_with_reordered_fields(alice, export, tmp_path):
    note = occlusion_note(alice, Header="Map")
    path = f"note-types/{note['note_type_id']}/"
    alice.patch(path, {"fields": [alice.get(path)["fields"][index] for index in (2, 1, 3, 0, 4)]}, status=202)
    alice.finish_jobs()
    assert alice.get(path)["occlusion_fields"] == [3, 1]

    with anki_collection(tmp_path, export(alice, "package")) as col:
        (note_id,) = col.find_notes("")
        opened = col.get_image_occlusion_note(note_id).note
        question = col.get_note(note_id).cards()[0].question()
        assert col.get_note(note_id).note_type()["originalStockKind"] == 6

    assert (opened.header, opened.image_data, opened.occlude_inactive) == ("Map", png(), True)
    shapes = {each.ordinal: [shape.shape for shape in each.shapes] for each in opened.occlusions}
    assert shapes == {0: ["text"], 1: ["rect"], 2: ["ellipse", "polygon"]}
    assert 'id="image-occlusion-canvas"' in question
    assert "anki.imageOcclusion.setup()" in question


def test_ankis_own_note_type_is_recognised(alice, tmp_path):
    (picture := tmp_path / "map.png").write_bytes(png())
    with anki_collection(tmp_path) as col:
        col.add_image_occlusion_note(0, str(picture), MASKS, "", "", [])
        options = ExportAnkiPackageOptions(with_media=True)
        col.export_anki_package(out_path=str(tmp_path / "out.apkg"), options=options, limit=None)

    alice.import_file(tmp_path / "out.apkg")

    note = alice.notes.get()
    assert alice.get(f"note-types/{note.note_type_id}/")["occlusion_fields"] == [0, 1]
    assert (note.sort_text, alice.cards.count()) == ("map.png", 2)


def test_the_number_of_a_deleted_mask_is_remembered_and_lists_show_the_header(alice):
    note = occlusion_note(alice, Header="Map")
    alice.patch(f"notes/{note['id']}/", {"fields": {"Occlusion": MASKS.split("<br>")[0]}})

    assert [card["text"] for card in alice.get("cards/")["results"]] == ["Map"]
    assert alice.post("notes/preview/", {"note": note["id"]})["highest_number"] == 2


def test_the_upgrade_lists_an_occlusion_note_by_its_header(alice):
    occlusion_note(alice, Header="Map")
    alice.notes.update(sort_text=MASKS[:200])
    migration_named("core", "name_occlusion_notes_in_lists").replace_masks(apps, None)
    assert alice.notes.get().sort_text == "Map"

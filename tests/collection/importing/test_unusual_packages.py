"""Packages that other programs wrote, or that people changed on their way here."""

import zipfile

import pytest

from core.basics.days import now_ms
from core.media.signing import media_path
from core.models import MediaFile, Note, NoteType
from tests.support.files import ANKI
from tests.support.learner import ms
from tests.support.packages import GUIDS, edited_package, zip_of


def with_fields(folder, front, **options):
    sql = f"update notes set flds = '{front}' || char(31) || 'b' where guid = '{GUIDS['basic']}'"
    return edited_package(folder, sql, **options)


def warning_about(report, words):
    [line] = [line for line in report["warnings"] if words in line]
    return line


def test_notes_get_the_exact_names_of_their_pictures(alice):
    report = alice.import_file(ANKI / "pictures.apkg")

    assert Note.objects.get().fields[0] == '<img src="term_8.png"><img src="photo.PNG"><img src="exact.png">'
    assert report["warnings"] == [
        "Picture or sound names that were corrected to match their files: 2 (TERM_8.png, photo.png)."
    ]


def test_an_exact_name_wins_and_the_current_folder_is_ignored(alice, tmp_path):
    media = {"a.png": b"lower", "A.png": b"upper", "b.mp3": b"sound"}
    alice.import_file(with_fields(tmp_path, '<img src="./a.png"><img src="A.png">[sound:B.MP3]', media=media))
    assert (
        Note.objects.get(guid=GUIDS["basic"]).fields[0] == '<img src="a.png"><img src="A.png">[sound:b.mp3]'
    )


def test_any_note_finds_a_file_in_another_case_and_its_deck_exports_it(alice, bob, client, export, tmp_path):
    alice.import_file(edited_package(tmp_path, media={"a.png": b"1", "A.png": b"2", "Łza.png": b"3"}))
    card = alice.new_card("Mine", Front='<img src="./łza.PNG">')

    replies = [client.get(media_path(alice.user, now_ms()) + name) for name in ("a.png", "A.png", "łza.PNG")]
    assert [b"".join(reply.streaming_content) for reply in replies] == [b"1", b"2", b"3"]
    assert '<img src="%C5%82za.PNG">' in alice.card(card)["question"]
    bob.import_file(export(alice, "package", "Mine"))
    assert MediaFile.objects.owned_by(bob.user).get().name == "Łza.png"


def test_a_deck_exports_the_page_that_its_note_embeds(alice, bob, export):
    assert alice.import_file(ANKI / "handout.apkg")["warnings"] == []
    bob.import_file(export(alice, "package", alice.cards.get().deck.name))
    assert MediaFile.objects.owned_by(bob.user).get().name == "_page.html"


@pytest.mark.parametrize("tag", ['<iframe src="a.pdf">', '<embed src="a.pdf">', '<object data="a.pdf">'])
def test_an_embedded_file_that_cannot_be_shown_is_reported(alice, tmp_path, tag):
    report = alice.import_file(with_fields(tmp_path, f"Handout {tag}", media={"a.pdf": b"%PDF"}))
    assert "1 (Handout" in warning_about(report, "cannot show")


def test_a_template_without_a_name_gets_one(alice):
    assert alice.import_file(ANKI / "unnamed-template.apkg")["cards"] == 1
    assert NoteType.objects.get(name="NoName").templates[0]["name"] == "Card 1"
    assert alice.card(alice.cards.get().pk)["question"] == "nn"


def test_note_types_and_fields_without_names_get_them(alice, tmp_path):
    def remove_names(models):
        del models["Basic"]["name"], models["Basic"]["flds"][1]["name"]

    assert alice.import_file(edited_package(tmp_path, models=remove_names))["cards"] == 82
    assert NoteType.objects.get(name="Unnamed").field_names == ["Front", "Field 2"]


def test_a_review_dated_in_the_future_is_named(alice, tmp_path):
    card = f"(select cards.id from cards join notes on nid = notes.id where guid = '{GUIDS['basic']}')"
    sql = f"insert into revlog values ({ms('2027-05-20T12:00Z')}, {card}, 0, 3, 9, 1, 2500, 900, 1)"

    report = alice.import_file(edited_package(tmp_path, sql))

    name = Note.objects.get(guid=GUIDS["basic"]).sort_text[:40]
    assert f"1 ({name} on 2027-05-20)" in warning_about(report, "in the future")


def test_a_package_that_was_zipped_again_gets_a_message_with_the_cause(alice, tmp_path):
    with zipfile.ZipFile(ANKI / "legacy.apkg") as package:
        in_folder = {f"Deck/{name}": package.read(name) for name in package.namelist()}
    nested = {"__MACOSX/._Deck.apkg": b"", "Deck.apkg": (ANKI / "legacy.apkg").read_bytes()}

    assert "inside the folder “Deck”" in alice.try_import(zip_of(tmp_path / "a.zip", in_folder)).error
    assert "holds “Deck.apkg”. Unpack it" in alice.try_import(zip_of(tmp_path / "b.zip", nested)).error


def test_a_list_of_media_that_is_not_json_is_named(alice, tmp_path):
    with zipfile.ZipFile(ANKI / "pictures.apkg") as package:
        members = {name: package.read(name) for name in package.namelist()} | {"media": '{"0": "a.png",}'}
    assert "list of media" in alice.try_import(zip_of(tmp_path / "a.apkg", members)).error

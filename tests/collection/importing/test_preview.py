"""The preview says what the import then does, on the page, in the API and in the command."""

import json
from dataclasses import asdict
from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from collection.formats.options import ImportOptions
from collection.importing.uploads import create_preview_job
from core.models import Import, Note
from tests.collection.importing.test_merging import edition
from tests.support.anki_oracle import visible_text
from tests.support.files import ANKI
from tests.support.packages import card_of, everything

FIRST = "dog,perro\ncat,gato\ncow,vaca"
SECOND = "dog,can\ncat,gata\ncow,vaca\nhen,gallina\nant,hormiga"
COUNTS = {"new": 2, "updated": 1, "unchanged": 1, "conflicting": 1}


@pytest.fixture
def spanish(alice, tmp_path):
    (path := tmp_path / "Spanish.csv").write_text(FIRST)
    alice.import_file(path)
    alice.patch(f"notes/{Note.objects.earliest('pk').pk}/", {"fields": {"Back": "el perro"}})
    path.write_text(SECOND)
    return path


@pytest.fixture
def page(client, alice):
    client.force_login(alice.user)
    return client


def upload(page, alice, path):
    form = {"file": SimpleUploadedFile(path.name, path.read_bytes())}
    return page.post("/import/", form | {"timezone": alice.user.timezone, "rollover_hour": 4}).url


def text_of(page, url):
    return visible_text(page.get(url).text)


def backs():
    return [fields[1] for fields in Note.objects.order_by("pk").values_list("fields", flat=True)]


def counts_in(preview):
    return {outcome: group["count"] for outcome, group in preview["notes"].items()}


def test_the_page_shows_each_outcome_and_then_does_that(page, alice, spanish):
    before, url = everything(alice), upload(page, alice, spanish)

    text = text_of(page, url)
    for part in (
        "Changed on both sides: 1 note",
        "Updated: 1 note",
        "New: 2 notes",
        "Unchanged: 1 note",
        "Deck: Spanish",
    ):
        assert part in text
    assert "you have “el perro”, and the file has “can”" in text
    assert everything(alice) == before

    page.post(url, {"deck": "Spanish", "start": ""})
    alice.finish_jobs()
    assert backs() == ["el perro", "gata", "vaca", "gallina", "hormiga"]
    assert "In 1 note, you and the file had changed the same field, and your text stayed" in text_of(
        page, url
    )


def test_options_that_would_overwrite_other_notes_are_shown_before_they_act(page, alice, spanish):
    url = upload(page, alice, spanish.rename(spanish.with_name("French.csv")))
    assert "New: 5 notes" in text_of(page, url)
    form = {"deck": "Spanish", "if_conflict": "replace", "start": ""}

    page.post(url, form)
    assert Import.objects.latest("pk").job is None
    assert "The file’s text will replace yours" in text_of(page, url)

    page.post(url, form)
    alice.finish_jobs()
    assert backs() == ["can", "gata", "vaca", "gallina", "hormiga"]


def test_a_preview_is_made_again_if_the_notes_have_changed_since(page, alice, spanish):
    url = upload(page, alice, spanish)
    alice.patch(f"notes/{Note.objects.get(sort_text='cat').pk}/", {"fields": {"Back": "mine"}})

    page.post(url, {"deck": "Spanish", "if_match": "update", "start": ""})

    assert "Changed on both sides: 2 notes" in text_of(page, url)


def test_import_may_be_pressed_while_the_page_still_waits_for_a_preview(page, alice, tmp_path):
    (path := tmp_path / "Spanish.csv").write_text(FIRST)
    url = upload(page, alice, path)
    options = asdict(ImportOptions(deck="Animals"))
    create_preview_job(Import.objects.get(), **options)

    page.post(url, {"deck": "Animals", "start": ""})

    assert alice.finish_jobs() == ["import"]
    assert len(alice.search("deck:Animals")) == 3


def test_a_message_waits_for_a_whole_page(page, alice):
    page.post("/decks/new/", {"name": ""})
    assert "notice error" not in page.get("/", headers={"HX-Request": "true"}).text
    assert "notice error" in page.get("/").text


def test_a_package_is_previewed_by_a_worker_before_anything_is_written(page, alice, tmp_path):
    alice.import_file(ANKI / "legacy.apkg")
    before, url = everything(alice), upload(page, alice, edition(tmp_path, "Q", "A"))
    assert alice.finish_jobs() == ["preview_import"]

    text = text_of(page, url)
    assert "Updated: 1 note" in text
    assert "Unchanged: 65 notes" in text
    assert everything(alice) == before

    page.post(url, {"start": ""})
    alice.finish_jobs()
    assert card_of(alice, "basic").note.fields == ["Q", "A"]


def test_the_api_previews_what_the_import_reports(page, alice, spanish):
    with spanish.open("rb") as file:
        job = page.post("/api/v1/imports/preview/", {"file": file}).json()

    assert counts_in(alice.get(f"jobs/{job['id']}/")["result"]) == COUNTS
    report = alice.import_file(spanish)
    assert {key: report["notes" if key == "new" else f"{key}_notes"] for key in COUNTS} == COUNTS
    assert report["warnings"] == ["Notes in which you and the file changed the same field: 1 (dog)."]


def test_the_command_previews_without_importing(alice, spanish):
    before, as_json, as_text = everything(alice), StringIO(), StringIO()

    call_command("importfile", "alice", spanish, "--preview", "--json", stdout=as_json, stderr=StringIO())
    call_command("importfile", "alice", spanish, "--preview", stdout=as_text, stderr=StringIO())

    assert counts_in(json.loads(as_json.getvalue())) == COUNTS
    assert "New: 2 notes, in Spanish (2)." in as_text.getvalue()
    assert everything(alice) == before

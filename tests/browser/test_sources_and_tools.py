"""Highlights, Markdown folders, AnkiConnect's page, recording, and the tools that change many notes."""

import io
import wave
from base64 import b64decode

import requests
from playwright.sync_api import expect

from tests.browser.test_collection import notes
from tests.support.files import SOURCES, png


def finish_import(visitor, name, expected):
    expect(visitor.page.get_by_role("heading", name=expected)).to_be_visible()
    visitor.look(name)
    visitor.button("Import", exact=True).click()
    expect(visitor.page.get_by_role("heading", name="Imported", exact=True)).to_be_visible(timeout=60_000)


def ankiconnect(visitor, action, key=None, **params):
    return requests.post(
        visitor.site.url, json={"action": action, "key": key or visitor.token, "params": params}
    ).json()


def test_highlights_are_imported_and_read_and_selected_words_become_a_card(visit):
    page = (visitor := visit()).page
    page.goto("/import/")
    visitor.look("import-sources")
    page.get_by_label("File", exact=True).set_input_files(SOURCES / "clippings-english.txt")
    visitor.button("Continue").click()
    finish_import(visitor, "import-highlights", "New: 4 notes")
    page.get_by_role("link", name="Start reading").click()
    visitor.button("Tides keep").click()
    expect(visitor.card).to_contain_text("Ask Ida.")

    visitor.card.get_by_text("Tides keep").dblclick(position={"x": 15, "y": 12})
    expect(visitor.button("Make a card for “Tides”")).to_be_visible()
    visitor.look("reader-selection")
    visitor.button("Make a card for “Tides”").click()
    expect(page.get_by_text("Added a card to study")).to_be_visible()

    page.goto("/study/")
    expect(visitor.card).to_contain_text("[...] keep their own ledger")
    visitor.button("Show answer").click()
    expect(visitor.card).to_contain_text("From The Salt Road (Second Edition) · Voss, Maren · Page 12")


def test_a_folder_of_markdown_is_imported_with_its_pictures_and_maths(visit, tmp_path):
    page = (visitor := visit()).page
    (folder := tmp_path / "Vault" / "Flüsse").mkdir(parents=True)
    (folder / "Nil.md").write_text(
        "$\\half$ of this?\n![[déjà.png]]\n?\n```c\nint a;\n```\n\nbroken::\n", encoding="utf-8"
    )
    (folder.parent / "déjà.png").write_bytes(png(40, 30))
    (folder.parent / "macros.tex").write_text("\\half \\frac{1}{2}")
    page.goto("/import/")

    with page.expect_file_chooser() as chooser:
        visitor.button("Choose a folder").click()
    chooser.value.set_files(folder.parent)

    expect(page.get_by_text("Flüsse/Nil.md line 8")).to_be_visible()
    finish_import(visitor, "import-markdown", "New: 1 note")
    page.get_by_role("link", name="Start studying").click()
    expect(visitor.card.locator("img")).to_have_js_property("naturalWidth", 40)
    expect(visitor.card.locator("mjx-container :is(mjx-mfrac, [data-mml-node=mfrac])")).to_have_count(1)
    visitor.button("Show answer").click()
    visitor.look("study-markdown")


def test_a_key_from_settings_works_from_another_sites_page(visit):
    page = (visitor := visit()).page
    page.goto("/settings/")
    page.get_by_role("link", name="Connect a program").click()
    page.get_by_label("Name of the program").fill("asbplayer")
    visitor.button("Make key").click()
    key, address = page.locator("#key").inner_text(), page.locator("li:has-text('Yomitan') code").inner_text()
    visitor.look("connect-a-program")
    page.reload()
    expect(page.locator("#key")).to_have_count(0)

    other = visit(logged_in=False, host="localhost", bypass_csp=True).page
    other.goto("/login/")
    note = {"deckName": "Default", "modelName": "Basic", "fields": {"Front": "霧"}}
    send = """([address, body]) => fetch(address, { method: "POST", body: JSON.stringify(body),
        headers: { "Content-Type": "application/json" } }).then((reply) => reply.json())"""
    assert other.evaluate(send, [address, {"action": "addNote", "key": key, "params": {"note": note}}]) > 0

    page.goto("/changes/")
    expect(page.get_by_text("Added 1 note (“霧”)")).to_be_visible()


def test_a_recording_is_stored_as_a_wav_file_with_sound_in_it(visit):
    page = (visitor := visit(permissions=["microphone"])).page
    page.goto("/add/")
    page.get_by_role("textbox", name="Front", exact=True).fill("beep")
    visitor.button("Record sound for Back").click()
    visitor.button("Cancel").click()
    visitor.button("Record sound for Back").click()
    expect(page.get_by_role("timer")).not_to_have_text("0:00")
    visitor.look("recording")
    visitor.button("Stop and add").click()
    expect(page.get_by_role("textbox", name="Back", exact=True)).to_contain_text("[sound:")
    visitor.button("Add note").click()
    expect(page.get_by_text("Added 1 card.")).to_be_visible()

    (name,) = ankiconnect(visitor, "getMediaFilesNames")
    assert notes(visitor)[0]["fields"]["Back"] == f"[sound:{name}]"
    with wave.open(io.BytesIO(b64decode(ankiconnect(visitor, "retrieveMediaFile", filename=name)))) as sound:
        assert sound.getnframes() > sound.getframerate() / 2
        assert any(sound.readframes(sound.getnframes()))


def test_recording_says_why_it_cannot_work_over_plain_http(visit):
    page = (visitor := visit(host="srsweb.test")).page
    page.goto("/add/")
    visitor.button("Record sound for Front").click()
    expect(page.get_by_role("alert")).to_contain_text("only on an https:// address")


def add_notes(visitor, *pairs, note_type="Basic", tags=()):
    deck = visitor.api("decks/", {"name": note_type})["id"]
    for front, back in pairs:
        fields = {"Front": front, "Back": back}
        visitor.api("notes/", {"deck": deck, "note_type": note_type, "fields": fields, "tags": list(tags)})


def test_text_is_replaced_and_the_note_type_changed_after_a_preview(visit):
    page = (visitor := visit()).page
    add_notes(
        visitor,
        ("The <b>colour</b> red", "rojo"),
        ("Colour", "el color"),
        note_type="Basic (and reversed card)",
    )
    page.goto("/browse/")

    visitor.button("Actions").click()
    visitor.button("Find and replace").click()
    dialog = page.get_by_role("dialog", name="Find and replace")
    expect(dialog.get_by_role("button", name="Replace")).to_be_disabled()
    page.get_by_label("Find", exact=True).fill("colour")
    page.get_by_label("Replace with").fill("hue")
    expect(dialog.locator("ins")).to_have_text(["The hue red", "hue"])
    visitor.look("find-and-replace")
    dialog.get_by_role("button", name="Replace").click()
    expect(dialog).to_be_hidden()
    page.reload()
    expect(page.get_by_role("rowheader", name="The hue red")).to_have_count(2)

    visitor.button("Actions").click()
    visitor.button("Change note type").click()
    dialog = page.get_by_role("dialog", name="Change note type")
    dialog.get_by_label("To", exact=True).select_option(label="Basic")
    for name, source in {"Front": "Back", "Back": "Front", "Forward": "Reverse"}.items():
        dialog.get_by_label(name, exact=True).select_option(label=source)
    expect(dialog).to_contain_text("2 cards will be removed.")
    visitor.look("change-note-type")
    dialog.get_by_role("button", name="Change note type").click()
    expect(dialog).to_be_hidden()
    page.reload()
    expect(page.get_by_role("rowheader")).to_contain_text(["el color", "rojo"])

    for _ in range(2):
        with page.expect_response("**/api/v1/cards/?*"):
            visitor.button("Undo the last change").click()
    assert [note["fields"]["Front"] for note in notes(visitor)] == ["The <b>colour</b> red", "Colour"]


def test_tags_duplicates_and_media_are_tidied(visit):
    page = (visitor := visit()).page
    add_notes(visitor, ("dog", '<img src="lost.png">'), ("Dog", "perro"), tags=["animls::pets"])
    file = f"store_media(User.objects.get(username='{visitor.name}'), 'unused.png', BytesIO(b'x'), now_ms=0)"
    visitor.site.shell(f"from io import BytesIO; from collection.editing.media import store_media; {file}")
    visitor.go_to("Tidy up")
    visitor.look("tidy-tags")

    page.get_by_role("link", name="Rename").first.click()
    page.get_by_label("New name").fill("animals")
    visitor.look("tidy-rename")
    visitor.button("Rename").click()
    expect(page.get_by_text("animals::pets")).to_be_visible()

    page.get_by_role("link", name="Duplicates").click()
    visitor.look("tidy-duplicates")
    visitor.button("Tag 1 note").click()
    expect(page.get_by_text("Tagged 1 note.")).to_be_visible()
    assert [note["tags"] for note in notes(visitor)[:2]] == [
        ["animals::pets"],
        ["animals::pets", "duplicate"],
    ]

    page.get_by_role("link", name="Pictures and sounds").click()
    visitor.button("Check now").click()
    expect(page.locator("#missing")).to_contain_text("lost.png")
    expect(page.locator("#unused")).to_contain_text("unused.png")
    visitor.look("tidy-media")
    visitor.button("Remove 1 file").click()
    expect(page.get_by_role("status").filter(has_text="Removed 1 unused media file.")).to_be_visible()
    assert ankiconnect(visitor, "getMediaFilesNames") == []
    visitor.button("Restore").click()
    expect(page.get_by_text("Undone: Removed")).to_be_visible()
    assert ankiconnect(visitor, "getMediaFilesNames") == ["unused.png"]

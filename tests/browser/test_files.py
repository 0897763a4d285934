import zipfile

from playwright.sync_api import expect

from tests.support.files import ANKI
from tests.support.site import wait_for


def start_import(visitor, file=None, text=""):
    visitor.page.goto("/import/")
    if file:
        visitor.page.get_by_label("File", exact=True).set_input_files(file)
    visitor.page.get_by_label("Or paste rows").fill(text)
    visitor.button("Continue").click()


def test_pasted_rows_are_previewed_mapped_imported_and_undone(visit):
    visitor = visit()
    page = visitor.page
    start_import(visitor, text="dog - perro\ncat - <i>gato</i>")
    expect(page.get_by_role("alert")).to_contain_text("Enter the separator")
    visitor.look("preview-problem")

    page.get_by_label("Separator", exact=True).fill(" - ")
    page.get_by_label("Separator", exact=True).blur()
    expect(page.locator("tbody td")).to_have_text(["dog", "perro", "cat", "<i>gato</i>"])
    with page.expect_response(page.url):
        page.get_by_label("Column 1").select_option(label="Back")
    expect(page.get_by_label("Column 2")).to_have_value("field:Front")
    expect(page.get_by_label("Separator", exact=True)).to_be_visible()
    page.get_by_label("Deck", exact=True).fill("Spanish")
    visitor.look("preview")
    visitor.button("Import", exact=True).click()

    expect(page.get_by_role("heading", name="Imported")).to_be_visible()
    assert visitor.api("notes/")["results"][0]["fields"] == {"Front": "perro", "Back": "dog"}
    assert visitor.api("cards/")["results"][0]["deck_name"] == "Spanish"
    page.get_by_text("Undo this import").click()
    visitor.look("import-undo")
    visitor.button("Undo the import").click()
    expect(page.get_by_role("heading", name="Import undone")).to_be_visible()
    assert visitor.api("cards/")["count"] == 0


def test_the_preview_follows_the_deck_and_shows_a_conflict(visit):
    visitor = visit()
    page = visitor.page
    deck = visitor.api("decks/", {"name": "Spanish"})["id"]
    for front, back in (("dog", "perro"), ("cat", "gato"), ("cow", "vaca")):
        note = visitor.api("notes/", {"deck": deck, "fields": {"Front": front, "Back": back}})
    visitor.api(f"notes/{note['id']}/", {"fields": {"Back": "la vaca"}}, "PATCH")
    start_import(visitor, text="dog,perro\ncat,gata\ncow,res\nhen,gallina")
    expect(page.get_by_text("New: 4 notes")).to_be_visible()

    page.get_by_label("Deck", exact=True).fill("Spanish")
    expect(page.get_by_text("Changed on both sides: 1 note")).to_be_visible()
    visitor.look("preview-conflict")
    page.get_by_text("How the file is read").click()
    page.get_by_label("If you and the file changed the same field").select_option(
        label="Take the file’s text"
    )
    expect(page.get_by_text("will replace yours")).to_be_visible()
    page.reload()
    visitor.button("Import", exact=True).click()

    expect(page.get_by_role("heading", name="Imported")).to_be_visible()
    backs = {note["fields"]["Back"] for note in visitor.api("notes/")["results"]}
    assert backs == {"perro", "gata", "res", "gallina"}


def test_a_newcomer_goes_from_pasted_rows_to_studying_without_opening_advanced(visit):
    visitor = visit()
    page = visitor.page
    page.goto("/import/")
    expect(page.get_by_label("Time zone")).to_be_hidden()
    visitor.look("import")
    start_import(visitor, text="dog,perro\ncat,gato")
    expect(page.get_by_text("New: 2 notes")).to_be_visible()
    expect(page.get_by_label("Separator", exact=True)).to_be_hidden()
    visitor.look("preview-simple")

    visitor.button("Import", exact=True).click()
    expect(page.get_by_role("heading", name="2 cards were added")).to_be_visible()
    visitor.look("import-report")
    page.get_by_role("link", name="Start studying").click()

    expect(visitor.button("Show answer")).to_be_visible()
    assert visitor.api("cards/")["count"] == 2


def test_advanced_stays_open_and_keeps_the_focus_while_the_preview_follows_it(visit):
    visitor = visit()
    page = visitor.page
    start_import(visitor, text="dog,perro\ncat,gato")
    page.get_by_text("How the file is read").click()

    page.get_by_label("First row", exact=True).focus()
    page.get_by_label("First row", exact=True).select_option(label="Column names")

    expect(page.get_by_text("New: 1 note")).to_be_visible()
    expect(page.get_by_label("First row", exact=True)).to_be_focused()
    page.reload()
    expect(page.get_by_label("First row", exact=True)).to_have_value("true")


def test_a_table_dump_is_read_with_the_buttons_that_it_seems_to_have(visit):
    visitor = visit()
    rows = [f"{1611478568029 + n},{n},0,2,-600,-60,0,5000,0" for n in range(12)]
    start_import(visitor, text="\n".join(["id,cid,usn,ease,ivl,lastIvl,factor,time,type", *rows]))

    expect(visitor.page.get_by_text("read as having three buttons")).to_be_visible()
    visitor.look("preview-log")
    visitor.button("Import", exact=True).click()

    expect(visitor.page.get_by_role("heading", name="Imported")).to_be_visible()
    assert {row["rating"] for row in visitor.api("reviews/")["results"]} == {3}


def test_a_package_is_imported_and_exported_and_a_damaged_one_is_refused(visit, tmp_path):
    visitor = visit()
    (damaged := tmp_path / "cut.apkg").write_bytes((ANKI / "current.apkg").read_bytes()[:9000])
    start_import(visitor, damaged)
    expect(visitor.page.get_by_text("damaged or cut off")).to_be_visible()
    visitor.look("import-refused")

    start_import(visitor, ANKI / "current.apkg")
    expect(visitor.page.get_by_text("absent.png")).to_be_visible()
    visitor.button("Import", exact=True).click()
    expect(visitor.page.get_by_role("heading", name="Imported")).to_be_visible()
    visitor.page.goto("/export/")
    visitor.button("Export").click()
    with visitor.page.expect_download(timeout=90_000) as download:
        visitor.page.get_by_role("link", name="collection.apkg").click(timeout=90_000)
    visitor.look("export")

    assert "collection.anki21" in zipfile.ZipFile(download.value.path()).namelist()


def test_a_user_exports_everything_and_deletes_the_account(visit):
    visitor = visit()
    page = visitor.page
    visitor.api("notes/", {"deck": visitor.api("decks/", {"name": "Deck"})["id"], "fields": {"Front": "a"}})
    page.goto("/settings/")
    visitor.look("settings")
    page.get_by_role("link", name="Export everything").click()
    visitor.button("Export", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="account.zip").click()
    visitor.look("export-account")
    assert "collection.apkg" in zipfile.ZipFile(download.value.path()).namelist()

    page.goto("/settings/")
    page.get_by_role("link", name="Delete account").click()
    page.get_by_label("Type your username").fill(visitor.name)
    visitor.look("delete-account")
    visitor.button("Delete my account").click()

    expect(page.get_by_text("Your account is closed")).to_be_visible()
    # The username becomes available again when the job has erased the account.
    wait_for(lambda: visitor.site.run("adduser", visitor.name).returncode == 0)

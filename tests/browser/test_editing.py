"""What is typed or selected on the editing pages is neither lost nor applied twice."""

from datetime import datetime
from uuid import uuid4
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from tests.browser.test_collection import notes


def field(page, name):
    return page.get_by_role("textbox", name=name, exact=True)


@pytest.fixture
def visitor(visit):
    visitor = visit()
    visitor.page.on("dialog", lambda dialog: dialog.accept())
    visitor.deck = visitor.api("decks/", {"name": "D"})["id"]
    return visitor


def test_a_new_note_survives_another_type_an_ended_login_and_a_lost_reply(visitor):
    page, texts = visitor.page, {"Front": "perro", "Back": "dog", "Add Reverse": "y"}
    page.goto("/add/")
    expect(field(page, "Front")).to_be_focused()
    page.get_by_label("Note type").select_option(label="Basic (optional reversed card)")
    for name, text in texts.items():
        field(page, name).fill(text)
    page.get_by_label("Note type").select_option(label="Cloze")
    expect(page.get_by_text("no field for the text of “Add Reverse”")).to_be_visible()
    visitor.look("add-left-over")
    page.get_by_label("Note type").select_option(label="Basic (optional reversed card)")
    expect(field(page, "Add Reverse")).to_have_text("y")

    cookies = page.context.cookies()
    page.context.clear_cookies()
    visitor.button("Add note").click()
    expect(page.get_by_role("link", name="Log in again")).to_be_visible()
    page.context.add_cookies(cookies)
    page.reload()
    expect(field(page, "Back")).to_have_text("dog")

    page.route("**/api/v1/notes/", lambda route: (route.fetch(), route.abort()))
    visitor.button("Add note").click()
    expect(page.locator("#toast")).to_contain_text("will be added when you are connected")
    page.unroute("**/api/v1/notes/")
    with page.expect_response("**/api/v1/notes/"):  # The outbox sends the note again.
        page.reload()

    assert [note["fields"] for note in notes(visitor)] == [texts]
    page.reload()
    expect(field(page, "Front")).to_be_empty()
    visitor.expect_errors("401", "403", "ERR_FAILED")


def test_an_edit_survives_a_failed_request_and_undo_survives_a_reload(visitor):
    page = visitor.page
    visitor.api("notes/", {"deck": visitor.deck, "fields": {"Front": "perro", "Back": "dgo"}})

    def open_editor():
        page.goto("/browse/")
        page.get_by_role("rowheader").click()

    open_editor()
    field(page, "Back").fill("dog")
    page.route("**/api/v1/notes/*/", lambda route: route.abort())
    visitor.button("Save note").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.unroute("**/api/v1/notes/*/")
    open_editor()
    expect(field(page, "Back")).to_have_text("dog")
    visitor.button("Save note").click()
    expect(page.get_by_text("Saved the note")).to_be_visible()
    assert notes(visitor)[0]["fields"]["Back"] == "dog"

    page.reload()
    visitor.button("Undo the last change").click()
    expect(page.get_by_text("Undone: Edited 1 note")).to_be_visible()
    assert notes(visitor)[0]["fields"]["Back"] == "dgo"
    visitor.expect_errors("ERR_FAILED")


def test_a_note_types_draft_survives_a_reload_and_a_job_that_fails(visitor):
    page = visitor.page
    visitor.api("notes/", {"deck": visitor.deck, "fields": {"Front": "perro"}})
    page.goto("/note-types/")
    visitor.button("Add field").click()
    page.reload()
    visitor.button("Discard changes").click()
    page.reload()
    expect(page.locator("#sort-field option")).to_have_count(2)
    visitor.button("Add template").click()
    visitor.button("Remove Forward").click()
    page.get_by_text("Fonts and colours").click()
    page.get_by_label("CSS").fill("b {}")
    page.reload()
    expect(page.get_by_label("CSS")).to_have_value("b {}")

    visitor.button("Save", exact=True).click()
    expect(page.get_by_text("That would leave 1 note without a card")).to_be_visible(timeout=60_000)
    expect(page.get_by_label("CSS")).to_have_value("b {}")
    visitor.look("note-types-failed")
    page.get_by_label("Front of").fill("Say {{Front}}")
    visitor.button("Save", exact=True).click()

    expect(page.get_by_text("Saved.", exact=True)).to_be_visible(timeout=60_000)
    assert visitor.api(f"cards/{notes(visitor)[0]['cards'][0]}/")["question"] == "Say perro"


def test_unticking_one_of_all_matches_leaves_the_others_selected(visitor, tmp_path):
    page, summary = visitor.page, visitor.page.locator("#summary")
    (table := tmp_path / "words.csv").write_text("".join(f"word {n},{n}\n" for n in range(213)))
    visitor.site.json("importfile", visitor.name, table)
    page.goto("/browse/")
    expect(summary).to_have_text("213 cards")
    page.get_by_label("Select all matches").check()
    spared = page.get_by_role("rowheader").nth(1).inner_text()
    page.locator("#rows input").nth(1).uncheck()
    expect(summary).to_have_text("213 cards, 212 selected")
    visitor.button("Suspend", exact=True).click()

    expect(page.get_by_text("Suspended 212 cards")).to_be_visible()
    assert [card["text"] for card in visitor.api("cards/?q=-is:suspended")["results"]] == [spared]

    visitor.go_to("Recent changes")
    expect(page.locator(".entries li").first).to_contain_text("Suspended 212 cards")


def test_browse_shows_due_times_in_the_learners_zone_and_says_what_an_undo_left(visit):
    visitor = visit(timezone_id="America/Los_Angeles")
    page, deck = visitor.page, visitor.api("decks/", {"name": "D"})["id"]
    cards = [visitor.api("notes/", {"deck": deck, "fields": {"Front": text}})["cards"][0] for text in "ab"]
    answer = {"rating": 1, "key": str(uuid4()), "version": 0}
    due = datetime.fromisoformat(visitor.api(f"cards/{cards[0]}/answer/", answer)["card"]["due"])
    page.goto("/browse/")
    expect(page.locator("#rows")).to_contain_text(f"{due.astimezone(ZoneInfo('Europe/Berlin')):%H:%M}")

    visitor.button("Actions").click()
    visitor.button("Flag Put a coloured dot").click()
    visitor.button("Red", exact=True).click()
    expect(page.get_by_text("Flagged 2 cards")).to_be_visible()
    visitor.api("cards/bulk/", {"action": "flag", "flag": 2, "cards": cards[:1]})
    visitor.button("Undo the last change").click()
    expect(page.get_by_text("1 card was left as it is, because it has changed again since.")).to_be_visible()
    visitor.look("browse-partly-undone")


def test_choosing_another_preset_shows_it_and_one_save_stores_everything(visitor):
    page = visitor.page
    visitor.api("presets/", {"name": "Exam", "max_interval_days": 30})
    page.goto(f"/decks/{visitor.deck}/")
    page.locator("#id_deck-new_per_day").fill("7")
    page.locator("summary", has_text="Advanced").click()
    page.get_by_label("Preset", exact=True).select_option(label="Exam")
    expect(page.get_by_label("Longest interval")).to_have_value("30")
    page.get_by_label("Longest interval").fill("45")
    visitor.look("deck-options")
    visitor.button("Save", exact=True).last.click()

    expect(page.get_by_text("its preset “Exam” are saved")).to_be_visible()
    expect(page.locator("#id_deck-new_per_day")).to_have_value("7")
    assert [each["max_interval_days"] for each in visitor.api("presets/")["results"]] == [36_500, 45]
    page.locator("summary", has_text="Advanced").click()
    page.get_by_role("link", name="All presets").click()
    visitor.look("presets")
    visitor.button("Delete Default").click()
    expect(page.get_by_text("The preset “Default” is deleted.")).to_be_visible()
    assert visitor.api("presets/")["count"] == 1


def test_browse_follows_the_job_of_a_very_large_action_and_of_its_undo(visitor, tmp_path):
    page = visitor.page
    (table := tmp_path / "words.csv").write_text("".join(f"word {n},{n}\n" for n in range(10_001)))
    visitor.site.json("importfile", visitor.name, table)
    page.goto("/browse/")
    expect(page.locator("#summary")).to_have_text("10,001 cards")
    expect(visitor.button("Suspend", exact=True)).to_be_disabled()  # Nothing is searched for or selected.
    page.get_by_label("Select all matches").check()
    visitor.button("Suspend", exact=True).click()
    expect(page.get_by_text("Suspended 10,001 cards")).to_be_visible(timeout=120_000)
    visitor.button("Undo the last change").click()
    expect(page.get_by_text("Undone: Suspended 10,001 cards")).to_be_visible(timeout=120_000)

    assert visitor.api("cards/?q=is:suspended")["count"] == 0
    assert [job["kind"] for job in visitor.api("jobs/")["results"][:2]] == ["undo_change", "act_on_cards"]

"""Tests the main journey, from the first start to changing the retention, on a real server and worker."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import PHONE
from tests.support.files import shared
from tests.support.site import wait_for

PASSWORD = "correct horse staple"
pytestmark = pytest.mark.database


def test_a_real_collection_from_import_to_calibration(visit, running_site):
    collection, visitor = shared("samples/kanji-collection.anki2"), visit(logged_in=False)
    for step in (
        set_up_the_account,
        import_step(collection),
        study,
        read_the_dashboard,
        add_notes,
        tune_retention,
    ):
        step(visitor, visitor.page)


def set_up_the_account(visitor, page):
    page.goto(wait_for(lambda: re.search(r"\S+/setup/\S+", visitor.site.output))[0])
    expect(page.get_by_label("Time zone")).to_have_value("Europe/Berlin")
    visitor.look("setup")
    page.get_by_label("Username").fill("ada")
    for field in page.get_by_label("Password").all():
        field.fill("the first password")
    visitor.button("Create account").click()
    expect(page.get_by_role("heading", name="What do you want to learn?")).to_be_visible()
    visitor.look("decks-empty")

    visitor.go_to("Settings")
    page.get_by_label("Old password").fill("the first password")
    for field in page.get_by_label("New password").all():
        field.fill(PASSWORD)
    visitor.button("Save password").click()
    expect(page.get_by_text("Your password is saved")).to_be_visible()
    page.wait_for_load_state()
    page.locator("summary", has_text="Advanced").last.click()
    page.get_by_label("Name of a new token").fill("script")
    visitor.button("Make token").click()
    visitor.token = page.locator(".secret").inner_text()
    visitor.look("settings")

    visitor.go_to("Log out")
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    visitor.look("login")
    visitor.button("Log in").click()
    page.get_by_role("link", name="Dashboard").click()
    visitor.look("dashboard-empty")


def import_step(collection):
    def step(visitor, page):
        visitor.go_to("Import")
        visitor.look("import")
        page.get_by_label("File").set_input_files(collection)
        visitor.button("Continue").click()
        expect(page.get_by_text("New: 530 notes")).to_be_visible(timeout=60_000)
        visitor.look("import-preview")
        visitor.button("Import", exact=True).click()
        expect(page.get_by_role("progressbar")).to_be_visible()
        visitor.look("import-running")
        expect(page.locator(".figures dd")).to_have_text(["530", "1,005", "6,158", "0"], timeout=60_000)
        expect(page.get_by_text("better than the standard settings did")).to_be_visible(timeout=120_000)
        visitor.look("import-report")

    return step


def study(visitor, page):
    page.get_by_role("link", name="Go to Today").click()
    visitor.look("decks")
    page.get_by_role("link", name="kanji", exact=True).click()
    expect(visitor.card).to_contain_text(re.compile(r"\S"))
    question = visitor.card.inner_text()
    visitor.look("study-question")
    page.keyboard.press("Space")
    expect(visitor.card.locator("#answer")).to_be_attached()
    expect(page.locator("[data-rating]")).to_have_text(
        [re.compile(r"\w+ [\d.]+ (min|hour|day|month|year)")] * 4
    )
    visitor.look("study-answer")

    def newest():
        # The page of results is empty if an undo lands between the API's count query and its row query, so
        # the request is retried.
        return wait_for(lambda: visitor.api("reviews/?page_size=1&page=last")["results"])[0]

    page.keyboard.press("1")
    wait_for(lambda: not newest()["imported"])
    assert newest()["rating"] == 1
    assert 0 < newest()["predicted"] < 1
    page.keyboard.press("z")
    expect(visitor.card).to_have_text(question, use_inner_text=True)
    wait_for(lambda: newest()["imported"])
    visitor.card.click()  # Keyboard shortcuts must still work after a click on the card.
    wait_for(lambda: page.evaluate("document.activeElement === document.body"))
    page.keyboard.press("Space")
    page.keyboard.press("3")
    wait_for(lambda: not newest()["imported"])
    assert newest()["rating"] == 3


def read_the_dashboard(visitor, page):
    page.goto("/dashboard/")
    expect(page.get_by_role("heading", name="Can I trust the predictions?")).to_be_visible()
    expect(page.locator("#trust .answer")).to_have_text(re.compile(r"remember \d+%, and you remembered \d+%"))
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    for chart in page.locator("#on-target .chart, #trust .chart").all():
        expect(chart.locator(".point").nth(4)).to_be_visible()
        legend, frame = chart.locator(".legend").bounding_box(), chart.bounding_box()
        # The legend lies inside the chart only if Plotly's own styles were applied.
        assert frame["y"] - 1 <= legend["y"] < frame["y"] + frame["height"]
    visitor.look("dashboard")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("#trust .point").last).to_have_css("fill", "rgb(79, 209, 192)")
    visitor.look("dashboard-dark")
    page.emulate_media(color_scheme="light")
    page.goto("/dashboard/calibration/")
    page.locator("#reliability summary").click()
    expect(page.get_by_text("1 predicted before you answered")).to_be_visible()


def add_notes(visitor, page):
    page.get_by_role("link", name="Add", exact=True).click()
    page.get_by_label("Deck").fill("Capitals")
    page.get_by_role("textbox", name="Front").fill("Is 1 < 2?")
    page.get_by_role("textbox", name="Back").fill("Yes")
    visitor.look("add")
    visitor.button("Add note").click()
    expect(page.get_by_text("Added 1 card.")).to_be_visible()
    page.get_by_label("Note type").select_option(label="Cloze")
    page.get_by_role("textbox", name="Text").fill("{{c1::Lima}} is in {{c2::Peru}}.")
    visitor.button("Add note").click()
    expect(page.get_by_text("Added 2 cards.")).to_be_visible()


def tune_retention(visitor, page):
    deck = next(deck["id"] for deck in visitor.api("decks/")["results"] if deck["name"] == "Capitals")
    # This collection's preset shuffles new cards, so the cloze cards are suspended to leave one known card.
    visitor.api("cards/bulk/", {"action": "suspend", "q": "Lima"})
    before = visitor.api(f"study/next/?deck={deck}")["card"]
    page.get_by_role("link", name="Manage").click()
    page.get_by_role("link", name="Target", exact=True).click()
    page.get_by_label("Target (%)").fill("80")
    visitor.button("Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    visitor.look("retention")
    page.get_by_role("link", name="People").click()
    page.get_by_role("link", name="edit their account").click()
    expect(page.get_by_role("link", name="ada")).to_be_visible()
    visitor.look("admin")

    page.goto(f"/study/?deck={deck}")
    expect(visitor.card).to_have_text("Is 1 < 2?")
    visitor.button("Show answer").click()
    visitor.button("Easy").click()
    wait_for(lambda: visitor.api(f"cards/{before['id']}/")["state"] == "review")
    assert visitor.api(f"cards/{before['id']}/")["interval_days"] * 86_400 > 2 * before["intervals"][3]


def test_a_phone_on_plain_http_takes_a_card_through_its_steps_by_touch(visit):
    visitor = visit(host="srsweb.test", color_scheme="dark", **PHONE)
    deck = visitor.api("decks/", {"name": "Capitals"})["id"]
    visitor.api("notes/", {"deck": deck, "fields": {"Front": "Capital of Peru?", "Back": "Lima"}})
    visitor.page.goto("/study/")
    assert not visitor.page.evaluate("isSecureContext")

    for label in ("Again 1 min", "Good 10 min", "Good 1 day"):
        visitor.button("Show answer").tap()
        expect(visitor.card).to_contain_text("Lima")
        visitor.look("study-dark")
        assert visitor.button(label).bounding_box()["height"] >= 48
        visitor.button(label).tap()

    expect(visitor.page.locator("#finish dd")).to_have_text(["3", "1", "67%"])
    expect(visitor.page.locator("#finish")).to_contain_text("Come back tomorrow.")
    visitor.look("study-finish")

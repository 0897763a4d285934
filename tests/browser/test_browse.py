"""Browse: the tree, saved searches, columns, the editor beside the list, and the keys."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_collection import entry, notes, preview
from tests.browser.test_editing import field
from tests.browser.visitor import PHONE


def with_words(visitor):
    deck = visitor.api("decks/", {"name": "Spanish"})["id"]
    for front, tag in (("uno", "es::numbers"), ("dos", "es::numbers"), ("gato", "es::animals")):
        visitor.api("notes/", {"deck": deck, "fields": {"Front": front, "Back": "?"}, "tags": [tag]})
    visitor.page.goto("/browse/?order=text")
    expect(visitor.page.get_by_role("rowheader")).to_have_text(["dos", "gato", "uno"])
    return visitor


@pytest.fixture
def visitor(visit):
    return with_words(visit())


def found(visitor, search):
    return [card["text"] for card in visitor.api(f"cards/?order=text&q={search}")["results"]]


def backs(visitor):
    return {note["fields"]["Front"]: note["fields"]["Back"] for note in notes(visitor)}


def test_one_lecture_among_thousands_of_tags_is_unsuspended_with_two_clicks(visit, tmp_path):
    visitor = visit()
    page = visitor.page
    lectures = (
        " ".join(f"Med::Year{n % 2}::Lecture{n // 2 * 20 + k}" for k in range(20)) for n in range(250)
    )
    rows = "".join(f"q{n}\ta\t{tags}\n" for n, tags in enumerate(lectures))
    (table := tmp_path / "med.txt").write_text("#separator:tab\n#tags column:3\n" + rows)
    visitor.site.json("importfile", visitor.name, table)
    visitor.api("cards/bulk/", {"action": "suspend", "q": ""})
    page.goto("/browse/")

    page.get_by_label("Find a deck or tag").fill("year1 lecture2345")
    entry(page, "Lecture2345").click()
    expect(page.locator("#summary")).to_have_text("1 card")
    expect(visitor.button("Unsuspend")).to_have_class("primary")
    visitor.look("browse-lecture")
    visitor.button("Unsuspend").click()
    expect(entry(page, "Year1")).to_have_accessible_name("Year1, 125 cards, 124 suspended")
    assert found(visitor, "-is:suspended") == ["q235"]

    page.reload()
    expect(entry(page, "Lecture2345")).to_have_attribute("aria-selected", "true")
    expect(entry(page, "Lecture2345")).to_be_in_viewport()
    entry(page, "Year0").locator(".branch").click()
    page.get_by_role("treeitem", name="Show more (2,300 left)").click()
    expect(entry(page, "Lecture200").first).to_be_focused()
    visitor.button("Suspend", exact=True).click()
    expect(entry(page, "Year1")).to_have_accessible_name("Year1, 125 cards, 125 suspended")
    expect(entry(page, "Lecture399")).to_have_count(2)  # Both years are still open.


def test_no_action_is_offered_while_another_search_loads(visitor):
    page, held = visitor.page, []
    page.route("**/api/v1/cards/?*", lambda route: held.append(route))
    with page.expect_request("**/api/v1/cards/?*"):
        entry(page, "es").click()
    expect(visitor.button("Suspend", exact=True)).to_be_disabled()
    held[0].continue_()
    expect(visitor.button("Suspend", exact=True)).to_be_enabled()


def test_saved_searches_and_columns_survive_a_reload(visitor):
    page = visitor.page

    def choose(name, action):
        visitor.button(f"Change the saved search {name}").click()
        page.locator("#menu").get_by_role("button", name=action).click()

    def saved():
        return [(each["name"], each["q"], each["order"]) for each in visitor.api("searches/")["results"]]

    page.get_by_role("searchbox", name="Search").fill("tag:es::numbers")
    visitor.button("Save search").click()
    page.get_by_label("Name", exact=True).fill("Sums")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved the search “Sums”.")).to_be_visible()
    visitor.button("Columns").click()
    page.get_by_role("checkbox", name="Chance of remembering").uncheck()
    for name in ("Tags The", "Note type", "Edited"):
        page.get_by_role("checkbox", name=name).check()
    visitor.look("browse-columns")

    page.goto("/browse/")
    entry(page, "Sums").click()
    expect(page.get_by_role("rowheader")).to_have_text(["dos", "uno"])
    expect(page.locator("#columns th")).to_have_text(["Card", "Due", "Deck", "Tags", "Note type", "Edited"])
    date = re.compile(r"^\d\d? [A-Z][a-z]{2} \d{4}$")
    cells = ["", "New", "Spanish", "es::numbers", "Basic", date]
    expect(page.locator("#rows tr").first.locator("td")).to_have_text(cells)
    exam = page.get_by_role("link", name="Plan an exam")
    expect(exam).to_have_attribute("href", "/plans/?q=tag%3Aes%3A%3Anumbers#exam")

    choose("Sums", "Rename")
    page.get_by_label("Name", exact=True).fill("Pets")
    page.keyboard.press("Enter")
    expect(entry(page, "Pets")).to_be_visible()
    page.goto("/browse/?q=gato&order=-lapses")
    expect(page.get_by_role("columnheader", name="Times forgotten")).to_have_attribute(
        "aria-sort", "descending"
    )
    choose("Pets", "Replace")
    expect(page.get_by_text("“Pets” now has the current search.")).to_be_visible()
    choose("Pets", "Delete")
    expect(page.get_by_text("Deleted the search “Pets”.")).to_be_visible()
    assert saved() == []
    visitor.button("Undo", exact=True).click()
    expect(entry(page, "Pets")).to_be_visible()
    assert saved() == [("Pets", "gato", "-lapses")]


def test_choosing_another_card_saves_the_text_or_keeps_it_in_view(visitor):
    page = visitor.page
    visitor.button("dos", exact=True).click()
    field(page, "Back").fill("two")
    expect(preview(page, "draft")).to_contain_text("two")
    visitor.button("gato", exact=True).click()
    expect(field(page, "Front")).to_have_text("gato")

    field(page, "Back").fill("cat")
    page.route("**/api/v1/notes/*/", lambda route: route.abort())
    visitor.button("uno", exact=True).click()
    expect(page.locator("#problem")).to_contain_text("cannot be reached")
    expect(page.locator("#rows [aria-current] th")).to_have_text("gato")
    expect(field(page, "Back")).to_have_text("cat")
    page.unroute("**/api/v1/notes/*/")

    held = []
    page.route("**/api/v1/notes/*/", lambda route: held.append(route), times=1)
    with page.expect_request(lambda request: request.method == "PATCH"):
        visitor.button("uno", exact=True).click()
    field(page, "Back").fill("a cat")
    held[0].continue_()
    expect(field(page, "Front")).to_have_text("uno")

    field(page, "Back").fill("one")
    entry(page, "Spanish").click()
    expect(page.locator("#detail")).to_be_hidden()
    assert backs(visitor) == {"uno": "one", "dos": "two", "gato": "a cat"}
    visitor.expect_errors("ERR_FAILED")


def test_everything_works_by_keyboard(visitor):
    page, summary = visitor.page, visitor.page.locator("#summary")

    def press(*keys, then=None):
        for key in keys:
            page.keyboard.press(key)
        if then:
            expect(page.locator("#toast")).to_contain_text(then)

    expect(entry(page, "es")).to_be_visible()
    press("s", then="Choose a card first")
    press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("Select all matches")
    visitor.look("browse-keys")
    press("Escape", "g", "e", "s", "ArrowDown", "ArrowRight", "ArrowDown", "ArrowDown", "Enter")
    expect(summary).to_have_text("2 cards")
    press("Escape", "Control+a", "s", then="Suspended 2 cards")
    assert found(visitor, "is:suspended") == ["dos", "uno"]
    press("z", then="Undone: Suspended 2 cards")

    press("Escape", "/", "Backspace", "Enter")
    expect(summary).to_have_text("3 cards")
    press("ArrowDown", "ArrowDown", "Shift+ArrowDown")
    expect(summary).to_have_text("3 cards, 2 selected")
    press("Space")
    expect(summary).to_have_text("3 cards, 1 selected")
    press("f", "1", then="Flagged 1 card")

    press("Escape", "Home", "Enter")
    expect(field(page, "Front")).to_have_text("dos")
    expect(field(page, "Front")).to_be_focused()
    press("Tab", "Control+a", "2", "Alt+ArrowDown")
    expect(field(page, "Front")).to_have_text("gato")
    expect(field(page, "Front")).to_be_focused()
    press("s", "Escape")
    expect(visitor.button("gatos")).to_be_focused()
    press("t", "x", "Enter")
    expect(page.locator("#tags")).to_have_value("es::animals x")
    press("Delete", then="Deleted")
    expect(field(page, "Front")).to_have_text("uno")
    press("z", then="Undone: Deleted")

    page.reload()
    expect(page.get_by_role("rowheader")).to_have_text(["dos", "gatos", "uno"])
    assert backs(visitor)["dos"] == "2"
    assert [found(visitor, each) for each in ("is:suspended", "flag:1%20tag:x")] == [[], ["gatos"]]


def test_a_phone_uses_sheets_for_the_tree_the_menu_and_the_editor(visit):
    visitor = with_words(visit(**PHONE))
    page = visitor.page
    visitor.button("Decks, tags").tap()
    entry(page, "es").locator(".branch").tap()
    assert entry(page, "numbers").locator(".branch").bounding_box()["height"] >= 48
    page.emulate_media(color_scheme="dark")
    visitor.look("browse-tree")
    visitor.button("Decks, tags").tap()
    entry(page, "numbers").tap()
    expect(page.locator("#scope")).to_have_text("All 2 cards")
    visitor.button("Actions").tap()
    visitor.look("browse-actions")
    visitor.button("Bury Hide the cards until tomorrow.").tap()
    expect(page.get_by_text("Buried 2 cards")).to_be_visible()

    visitor.button("uno", exact=True).tap()
    field(page, "Back").fill("one")
    assert page.locator("#detail").bounding_box() == {"x": 0, "y": 0, "width": 390, "height": 800}
    visitor.button("Close the card").tap()
    expect(page.locator("#detail")).to_be_hidden()
    assert (found(visitor, "is:buried"), backs(visitor)["uno"]) == (["dos", "uno"], "one")


VISIBLE_PX = 380
# Safari leaves the page as tall as it was, and only reports that less of it can be seen.
COVER = """(height) => {
  Object.defineProperty(visualViewport, "height", { value: height });
  visualViewport.dispatchEvent(new Event("resize"));
}"""
CAN_BE_TAPPED = """([selector, visible]) => [...document.querySelectorAll(selector)].every((control) => {
  const { left, right, top, bottom } = control.getBoundingClientRect();
  const isOnTop = control.contains(document.elementFromPoint((left + right) / 2, bottom - 2));
  return top >= 0 && bottom <= visible && right <= innerWidth && isOnTop;
})"""


@pytest.mark.parametrize("keyboard", ["shortens the page", "covers the page"])
def test_the_editor_works_above_an_on_screen_keyboard(visit, keyboard):
    visitor = with_words(visit(**PHONE))
    page = visitor.page

    def write(place, text):
        field(page, "Back").fill(text)
        if keyboard == "covers the page":
            page.evaluate(COVER, VISIBLE_PX)
        else:
            page.set_viewport_size({"width": 320, "height": VISIBLE_PX})
            assert not page.get_by_role("navigation", name="Main").is_visible() or place != "add"
        page.wait_for_function(CAN_BE_TAPPED, arg=[".rich:focus, .editor-buttons > button", VISIBLE_PX])
        visitor.button("Other formatting").tap()
        page.wait_for_function(CAN_BE_TAPPED, arg=[".rich:focus, [data-format]", VISIBLE_PX])
        page.keyboard.press("Control+a")
        visitor.button("Underline").tap()
        page.locator("#tags").evaluate("(box) => box.focus({ preventScroll: true })")
        page.wait_for_function(CAN_BE_TAPPED, arg=["#tags", VISIBLE_PX])
        with page.expect_response(lambda reply: re.search(r"notes/(\d+/)?$", reply.url) and reply.ok):
            page.locator(".editor-buttons > button").tap()
        page.set_viewport_size(PHONE["viewport"])

    visitor.button("dos", exact=True).tap()
    write("browse", "two")
    page.goto("/study/")
    expect(visitor.card).to_contain_text("uno")
    page.keyboard.press("e")
    write("study", "one")
    page.goto("/add/")
    field(page, "Front").fill("tres")
    write("add", "three")

    assert backs(visitor) == {"uno": "<u>one</u>", "dos": "<u>two</u>", "gato": "?", "tres": "<u>three</u>"}

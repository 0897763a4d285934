import base64
import re

from playwright.sync_api import expect

from tests.support.files import ANKI

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
TRANSFER = """(box, [type, html, files]) => {
  const data = new DataTransfer();
  if (html) data.setData("text/html", html);
  for (const [name, type, bytes] of files) data.items.add(new File([new Uint8Array(bytes)], name, { type }));
  const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
  box.dispatchEvent(type === "paste" ? new ClipboardEvent(type, options) : new DragEvent(type, options));
}"""


def preview(page, name):
    return page.frame_locator(f"#{name}-frame").frame_locator("iframe").last.locator("body")


def entry(page, name):
    """Return an entry of Browse's tree. Its count follows its name."""
    return page.get_by_role("treeitem", name=re.compile(f"^{name}(,|$)"))


def notes(visitor):
    return visitor.api("notes/")["results"]


def test_writing_a_cloze_note_with_formatting_media_and_tags(visit):
    visitor = visit()
    page, deck = visitor.page, visitor.api("decks/", {"name": "Heart"})["id"]
    fields = {"Text": "{{c1::Twice}}"}
    visitor.api("notes/", {"deck": deck, "note_type": "Cloze", "fields": fields, "tags": ["med::cardio"]})
    page.goto("/add/")
    page.get_by_label("Note type").select_option(label="Cloze")
    text, extra = (page.get_by_role("textbox", name=name, exact=True) for name in ("Text", "Extra"))

    text.click()
    page.keyboard.type("The mitral")
    page.keyboard.press("Control+Shift+ArrowLeft")
    page.keyboard.press("Control+Shift+C")
    page.keyboard.type(" valve has ")
    page.keyboard.press("Control+Shift+C")
    page.keyboard.type("2 < 3")
    page.keyboard.press("End")
    page.keyboard.press("Enter")
    page.keyboard.press("Control+b")
    page.keyboard.type("cusps")
    page.keyboard.press("Tab")
    extra.evaluate(
        TRANSFER, ["paste", '<h1 onclick="x()"><i class=a>From</i></h1><script>x()</script>a page', []]
    )
    extra.evaluate(TRANSFER, ["paste", "", [["image.png", "image/png", list(base64.b64decode(PIXEL))]]])
    extra.evaluate(TRANSFER, ["drop", "", [["lub dub.mp3", "audio/mpeg", [1, 2]]]])
    expect(preview(page, "draft").locator("img")).to_have_js_property("naturalWidth", 1)
    expect(extra.locator("img")).to_have_js_property("naturalWidth", 1)
    expect(extra).to_contain_text("[sound:")
    page.get_by_label("Tags", exact=True).press_sequentially("new CARD")
    expect(page.get_by_role("option", name="med::cardio")).to_be_visible()
    visitor.look("add-cloze")
    for key in ("ArrowDown", "Enter", "Control+Enter"):
        page.keyboard.press(key)

    expect(page.get_by_text("Added 2 cards.")).to_be_visible()
    note = notes(visitor)[-1]
    assert note["tags"] == ["new", "med::cardio"]
    assert note["fields"]["Text"] == "The {{c1::mitral}} valve has {{c2::2 &lt; 3}}<br><b>cusps</b>"
    assert (
        re.sub("-[0-9a-f]{12}", "", note["fields"]["Extra"])
        == '<i>From</i><br>a page<img src="image.png" alt="">[sound:lub-dub.mp3]'
    )
    page.keyboard.type("{{c1::Twice}}")
    expect(page.get_by_text("You already have a note with the same text in “Text”.")).to_be_visible()
    # Chromium reports the pasted `onclick` handler as a policy violation, although the handler never runs.
    visitor.expect_errors("inline event handler")


def test_the_editor_runs_no_card_code_and_sends_only_what_was_changed(visit):
    visitor = visit()
    page, deck = visitor.page, visitor.api("decks/", {"name": "<b>D</b>"})["id"]
    fields = {
        "Front": "<SPAN style='color:red'>a</SPAN><p>b",
        "Back": "<img src=x onerror='top.document.title=1'>",
    }
    note = visitor.api("notes/", {"deck": deck, "fields": fields, "tags": ["<i>t</i>"]})
    page.goto("/browse/")
    expect(page.get_by_role("navigation", name="Filters")).to_contain_text("<i>t</i>")
    page.get_by_role("rowheader").click()
    expect(page.locator(".rich span")).to_have_css("color", "rgb(255, 0, 0)")
    source = page.get_by_role("textbox", name="Back as HTML")
    expect(source).to_have_value(fields["Back"])

    source.fill("mine")
    visitor.api(f"notes/{note['id']}/", {"fields": {"Back": "theirs"}}, "PATCH")
    visitor.button("Save note").click()
    expect(page.get_by_text("Another tab or device has changed “Back”")).to_be_visible()
    expect(source).to_have_value("mine")
    visitor.button("Discard changes").click()
    page.get_by_role("textbox", name="Back", exact=True).fill("ours")
    page.keyboard.press("Escape")

    expect(page.get_by_text("Saved the note")).to_be_visible()
    assert notes(visitor)[0]["fields"] == fields | {"Back": "ours"}
    assert page.title() == "Browse · srsweb"
    visitor.expect_errors("404", "409", "Blocked a frame")


def test_browsing_sorting_and_acting_on_all_matches(visit):
    visitor = visit()
    page, summary = visitor.page, visitor.page.locator("#summary")
    visitor.site.json("importfile", visitor.name, ANKI / "current.apkg")

    def search(text):
        page.get_by_role("searchbox", name="Search").fill(text)
        page.keyboard.press("Enter")

    def act(name):
        visitor.button("Actions").click()
        page.get_by_role("dialog").get_by_role("button", name=re.compile(f"^{name} ")).click()

    page.goto("/browse/")
    expect(summary).to_have_text("82 cards")
    visitor.look("browse")
    search("deck:General (is:new or")
    expect(page.locator("#search-problem mark")).to_have_text("or")
    visitor.look("browse-error")
    entry(page, "All cards").click()
    act("Suspend")
    expect(page.get_by_text("Suspended 77 cards")).to_be_visible()
    entry(page, "exam").click()
    expect(summary).to_have_text("8 cards")
    act("Unsuspend")
    expect(page.get_by_text("Unsuspended 8 cards")).to_be_visible()
    page.keyboard.press("Control+z")
    expect(page.get_by_text("Undone: Unsuspended")).to_be_visible()
    visitor.button("Undo the last change").click()
    expect(page.get_by_text("Undone: Suspended")).to_be_visible()

    entry(page, "Medicine").locator(".branch").click()
    entry(page, "Anatomy").click()
    expect(summary).to_have_text("5 cards")
    page.locator("#rows input").first.click()
    page.locator("#rows input").nth(2).click(modifiers=["Shift"])
    act("Add tags")
    page.keyboard.type("three")
    page.keyboard.press("Enter")
    expect(entry(page, "three")).to_be_visible()
    page.go_back()
    expect(summary).to_have_text("8 cards")

    search("veloria")
    expect(summary).to_have_text("15 cards")
    visitor.button("Sort").click()
    visitor.button("Memory lasts").click()
    expect(page.get_by_role("columnheader", name="Memory lasts")).to_have_attribute("aria-sort", "ascending")
    visitor.button("Capital of Veloria?", exact=True).click()
    expect(preview(page, "draft")).to_contain_text("Port Ambry")
    page.emulate_media(color_scheme="dark")
    visitor.look("browse-card")
    visitor.button("Card info").click()
    expect(page.locator("#info tbody tr")).to_have_count(5)
    expect(page.locator("#info polyline")).to_be_visible()
    visitor.look("card-info")
    visitor.expect_errors("400")


def test_moving_deleting_and_restoring_a_deck(visit):
    visitor = visit()
    page = visitor.page
    visitor.site.json("importfile", visitor.name, ANKI / "current.apkg")
    page.goto("/")
    visitor.button("Subdecks of Languages").click()
    page.reload()
    expect(page.get_by_role("link", name="RTL", exact=True)).to_be_hidden()
    visitor.look("decks-tree")

    page.get_by_role("link", name="Options of General::Maths").click()
    page.get_by_label("Name", exact=True).fill("Sums")
    page.locator("summary", has_text="Advanced").click()
    page.get_by_label("Inside").select_option("Medicine")
    visitor.button("Save", exact=True).first.click()
    expect(page.get_by_role("heading", name="Medicine › Sums")).to_be_visible()
    visitor.button("Delete deck").click()
    expect(page.get_by_role("link", name="Sums", exact=True)).to_be_hidden()
    visitor.go_to("Recent changes")
    visitor.look("changes")
    visitor.button("Restore").click()

    expect(page.get_by_text("Undone: Deleted")).to_be_visible()
    assert visitor.api("cards/")["count"] == 82
    page.goto("/api/v1/")
    page.get_by_text("POST /api/v1/cards/bulk/", exact=True).click()
    visitor.look("api")


def test_designing_a_note_type(visit):
    visitor = visit()
    page, deck = visitor.page, visitor.api("decks/", {"name": "D"})["id"]
    visitor.api("notes/", {"deck": deck, "fields": {"Front": "perro", "Back": "dog"}})
    page.goto("/note-types/")

    page.get_by_label("Name of field 1").fill("Spanish")
    visitor.button("Add template").click()
    page.get_by_label("Front of").fill("Say {{Bak}}")
    expect(page.get_by_role("alert")).to_contain_text("a field “Bak”")
    page.get_by_label("Front of").fill("Say {{Back}}")
    page.get_by_text("Fonts and colours").click()
    page.get_by_label("CSS").fill(".card { color: rgb(0, 0, 200) }")
    expect(preview(page, "draft")).to_contain_text("Say (Back)")
    expect(preview(page, "draft")).to_have_css("color", "rgb(0, 0, 200)")
    visitor.look("note-types")
    visitor.button("Save", exact=True).click()

    expect(page.get_by_text("Saved.")).to_be_visible()
    [note] = notes(visitor)
    assert (note["fields"], len(note["cards"])) == ({"Spanish": "perro", "Back": "dog"}, 2)
    visitor.expect_errors("400")


def test_a_default_deck_that_loads_late_is_replaced_by_the_typed_name(visit):
    page, held = visit().page, []
    page.route("**/api/v1/note-types/*", lambda route: held.append(route))
    with page.expect_request("**/api/v1/note-types/*"):
        page.goto("/add/")
    (deck := page.get_by_label("Deck")).click()
    held[0].continue_()
    expect(deck).to_have_value("Default")
    page.keyboard.type("Capitals")
    expect(deck).to_have_value("Capitals")


def test_a_deletion_can_span_list_items(visit):
    visitor = visit()
    page = visitor.page
    page.goto("/add/")
    expect(page.get_by_role("textbox", name="Front", exact=True)).to_be_focused()
    page.get_by_label("Note type").select_option("Cloze")
    (text := page.get_by_role("textbox", name="Text", exact=True)).click()
    visitor.button("List").click()
    page.keyboard.type("one\ntwo\nsix")
    for key in ["Shift+ArrowLeft"] * 7 + ["Control+Shift+C"]:
        page.keyboard.press(key)
    assert text.inner_html() == "<ul><li>one</li><li>{{c1::two</li><li>six}}</li></ul>"

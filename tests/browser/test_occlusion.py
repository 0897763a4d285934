"""The mask editor, by mouse and by touch."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_collection import notes
from tests.browser.visitor import PHONE
from tests.support.files import png


class Pointer:
    """Presses and drags in the mask editor. Places are percentages of the picture."""

    def __init__(self, page, by_touch):
        self.page, self._screen = page, by_touch and page.context.new_cdp_session(page)

    def at(self, x, y):
        box = self.page.locator(".mask-stage svg").bounding_box()
        return box["x"] + x * box["width"] / 100, box["y"] + y * box["height"] / 100

    def drag(self, start, end):
        self._trace(self.at(*start), self.at(*end))

    def tap(self, *place):
        self._trace(self.at(*place))

    def drag_corner(self, corner, distance):
        box = self.page.locator(f"[data-corner='{corner}']").bounding_box()
        start, origin, end = (
            (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2),
            self.at(0, 0),
            self.at(*distance),
        )
        self._trace(start, [a + b - c for a, b, c in zip(start, end, origin, strict=True)])

    def touch(self, kind, *points):
        touches = [{"x": x, "y": y, "id": index} for index, (x, y) in enumerate(points)]
        self._screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})

    def _trace(self, start, *ends):
        if self._screen:
            for kind, points in [
                ("touchStart", [start]),
                *(("touchMove", [end]) for end in ends),
                ("touchEnd", []),
            ]:
                self.touch(kind, *points)
            return
        self.page.mouse.move(*start)
        self.page.mouse.down()
        for end in ends:
            self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()


def stored_masks(visitor):
    """Return each shape's number, its kind, and its box in whole percentages."""
    field = notes(visitor)[0]["fields"]["Occlusion"]
    return [
        (
            int(number),
            kind,
            *(
                round(100 * float(each))
                for each in re.findall(r":(?:left|top|width|height|r[xy])=([\d.]+)", rest)
            ),
        )
        for number, kind, rest in re.findall(r"\{\{c(\d+)::image-occlusion:(\w+)(.*?)\}\}", field, re.S)
    ]


def choose_picture(visitor):
    visitor.page.goto("/add/")
    visitor.page.get_by_label("Note type").select_option(label="Image Occlusion")
    with visitor.page.expect_file_chooser() as chooser:
        visitor.button("Choose a picture").click()
    chooser.value.set_files({"name": "map.png", "mimeType": "image/png", "buffer": png()})
    expect(visitor.page.get_by_role("dialog", name="Masks")).to_be_visible()


@pytest.mark.parametrize("by_touch", [False, True])
def test_masks_are_drawn_studied_and_edited_and_keep_their_histories(visit, by_touch):
    visitor = visit(**PHONE if by_touch else {})
    page, pointer = visitor.page, Pointer(visitor.page, by_touch)

    def press(name):
        page.get_by_role("dialog", name="Masks").get_by_role("button", name=name, exact=True).click()

    choose_picture(visitor)
    pointer.drag((30, 30), (10, 10))
    press("Ellipse")
    pointer.drag((50, 10), (70, 30))
    press("Polygon")
    for corner in [(10, 60), (40, 60), (20, 90), (10, 60)]:
        pointer.tap(*corner)
    press("Label")
    pointer.tap(60, 70)
    page.keyboard.type("Scale 1:50 <b>\n")
    expect(page.get_by_label("Text of the label")).to_have_value("Scale 1:50 <b>")
    visitor.look(f"mask-editor-{by_touch}")
    press("Done")
    page.get_by_role("textbox", name="Header", exact=True).fill("Map")
    visitor.look(f"add-occlusion-{by_touch}")
    visitor.button("Add note").click()
    expect(page.get_by_text("Added 3 cards.")).to_be_visible()
    assert stored_masks(visitor) == [
        *(
            (1, "rect", 10, 10, 20, 20),
            (2, "ellipse", 50, 10, 10, 10),
            (3, "polygon", 10, 60),
            (0, "text", 60, 70),
        )
    ]

    page.goto("/study/")
    expect(visitor.card.locator(".mask-other")).to_have_count(2)
    expect(visitor.card.locator(".mask-label")).to_have_text("Scale 1:50 <b>")
    visitor.button("Show answer").click()
    visitor.look(f"study-occlusion-{by_touch}")
    with page.expect_response("**/answer/"):
        visitor.button("Easy").click()
    studied = next(card for card in visitor.api("cards/")["results"] if card["reps"])

    def edit_masks(change):
        page.goto("/browse/")
        page.get_by_role("rowheader", name="Map").first.click()
        visitor.button("Edit masks").click()
        expect(page.get_by_role("dialog", name="Masks")).to_be_visible()
        change()
        press("Done")
        with page.expect_response(lambda reply: reply.request.method == "PATCH"):
            visitor.button("Save note").click()

    def move_resize_and_delete():
        pointer.drag((20, 20), (25, 30))
        pointer.drag_corner("1,1", (10, 5))
        pointer.tap(60, 20)
        press("Delete")
        press("Undo")
        pointer.tap(22, 70)
        press("Delete")
        page.get_by_label("What a card hides").select_option(label="Hide one, guess one")

    edit_masks(move_resize_and_delete)
    assert stored_masks(visitor)[:2] == [(1, "rect", 15, 20, 30, 25), (2, "ellipse", 50, 10, 10, 10)]
    assert "oi=1" not in notes(visitor)[0]["fields"]["Occlusion"]

    def draw_and_group():
        pointer.drag((80, 40), (95, 55))
        press("Select")
        pointer.drag((2, 2), (75, 50))
        press("Group")

    edit_masks(draw_and_group)
    assert [mask[:2] for mask in stored_masks(visitor)] == [
        (1, "rect"),
        (1, "ellipse"),
        (0, "text"),
        (4, "rect"),
    ]
    cards = visitor.api("cards/")["results"]
    assert [(card["ord"], card["due"]) for card in cards] == [(0, studied["due"]), (3, None)]


def test_two_fingers_zoom_and_draw_nothing_and_a_draft_survives_a_reload(visit):
    visitor = visit(**PHONE)
    page, pointer = visitor.page, Pointer(visitor.page, by_touch=True)
    page.on("dialog", lambda dialog: dialog.accept())
    choose_picture(visitor)
    width, picture = page.locator(".mask-stage svg").bounding_box()["width"], page.locator(".mask-stage svg")
    near, far = [pointer.at(40, 50), pointer.at(60, 50)], [pointer.at(30, 50), pointer.at(70, 50)]

    for kind, points in [
        ("touchStart", near[:1]),
        ("touchStart", near),
        ("touchMove", far),
        ("touchEnd", []),
    ]:
        pointer.touch(kind, *points)

    expect(page.get_by_text("0 cards")).to_be_visible()
    assert picture.bounding_box()["width"] == pytest.approx(2 * width, rel=0.02)
    pointer.drag((45, 45), (55, 55))
    expect(page.get_by_text("1 card", exact=True)).to_be_visible()
    page.reload()
    expect(visitor.button("Edit masks")).to_be_visible()
    visitor.button("Add note").click()
    expect(page.get_by_text("Added 1 card.")).to_be_visible()
    assert stored_masks(visitor) == [(1, "rect", 45, 45, 10, 10)]


def test_a_finger_can_start_a_mask_just_below_the_last_one(visit):
    visitor = visit(**PHONE)
    pointer = Pointer(visitor.page, by_touch=True)
    choose_picture(visitor)
    pointer.drag((10, 10), (40, 20))
    below = 20 + 22 / (pointer.at(0, 1)[1] - pointer.at(0, 0)[1])  # This is 22 pixels below the mask.
    pointer.drag((10, below), (40, below + 10))
    visitor.look("masks-close-together")
    visitor.page.get_by_role("button", name="Done").click()
    visitor.button("Add note").click()
    expect(visitor.page.get_by_text("Added 2 cards.")).to_be_visible()
    assert stored_masks(visitor)[0] == (1, "rect", 10, 10, 30, 10)

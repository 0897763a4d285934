"""Tests the study page when cards change under it, and with double taps and the browser's Back."""

from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.browser.test_studying import add_cards, reviews
from tests.browser.visitor import PHONE
from tests.support.site import wait_for


def start_studying(visitor, query=""):
    visitor.page.goto(f"/study/{query}")
    expect(visitor.card).to_contain_text("question 0")


def test_an_answer_is_kept_and_the_page_says_why_it_stops_when_the_deck_was_deleted(visit):
    visitor = visit()
    page, [card, _] = visitor.page, add_cards(visitor, 2)
    deck = visitor.api(f"cards/{card}/")["deck"]
    start_studying(visitor, f"?deck={deck}")
    deletion = visitor.api(f"decks/{deck}/", {}, "DELETE")

    page.keyboard.type(" 4")

    expect(page.get_by_text("Your answer is kept in its history")).to_be_visible()
    expect(page.get_by_role("heading", name="This deck has been deleted")).to_be_visible()
    expect(page.get_by_text("No connection")).to_have_count(0)
    visitor.look("study-deck-deleted")
    visitor.api(f"changes/{deletion['id']}/undo/", {})
    assert visitor.api(f"cards/{card}/")["state"] == "review"
    visitor.expect_errors("404")


def test_an_answer_counts_although_its_card_was_moved_while_it_was_shown(visit):
    visitor = visit()
    page, [card] = visitor.page, add_cards(visitor, 1)
    start_studying(visitor)
    visitor.api("cards/bulk/", {"action": "set_due", "cards": [card], "days": "0"})

    page.keyboard.type(" 1")

    expect(page.locator(".counts")).to_contain_text("1 learning")
    assert [review["rating"] for review in reviews(visitor)] == [None, 1]
    assert visitor.api(f"cards/{card}/")["state"] == "relearning"
    visitor.expect_errors("409")


def test_the_deck_list_says_when_an_answer_that_waited_is_refused(visit):
    visitor = visit()
    page, [card] = visitor.page, add_cards(visitor, 1)
    start_studying(visitor)
    page.route("**/answer/", lambda route: route.abort())
    page.keyboard.type(" 4")
    expect(page.get_by_text("1 answer waiting")).to_be_visible()
    page.goto("about:blank")
    page.unroute("**/answer/")
    visitor.api(f"decks/{visitor.api(f'cards/{card}/')['deck']}/", {"mode": "reading"}, "PATCH")

    page.goto("/")

    expect(page.get_by_role("alert")).to_contain_text("not counted. Cards in a reading deck are not graded.")
    visitor.expect_errors("ERR_FAILED", "400")


@pytest.mark.parametrize("is_slow", [False, True])
def test_back_after_answering_shows_the_deck_list_with_fresh_counts(visit, is_slow):
    visitor = visit()
    page, _ = visitor.page, add_cards(visitor, 3)
    page.goto("/")
    if is_slow:  # The card's frame loads, but never reports that it is ready, and so is loaded again.
        page.route("**/frame/", lambda route: route.fulfill(body="", content_type="text/html"), times=1)
    page.get_by_role("link", name="Start studying").click()
    expect(visitor.card).to_have_text("question 0")
    page.keyboard.type(" 4")
    wait_for(lambda: reviews(visitor))

    page.evaluate("history.back()")

    expect(page.get_by_role("heading", name="2 cards left")).to_be_visible()


def test_a_double_tap_on_good_does_not_show_the_next_answer(visit):
    visitor = visit(**PHONE)
    page, _ = visitor.page, add_cards(visitor, 2)
    start_studying(visitor)
    visitor.button("Show answer").tap()
    visitor.button("Good").tap(trial=True)
    box = visitor.button("Good").bounding_box()
    page.clock.install()
    page.clock.pause_at(datetime.now(UTC).timestamp() + 5)

    for _ in range(2):
        page.touchscreen.tap(box["x"] + 20, box["y"] + 20)
        page.clock.run_for(300)
    page.clock.resume()

    expect(visitor.card).to_have_text("question 1")
    expect(visitor.button("Show answer")).to_be_visible()


def test_a_double_click_on_learn_more_gives_ten_cards_which_the_options_can_take_back(visit):
    visitor = visit()
    page, [card, *_] = visitor.page, add_cards(visitor, 12)
    deck = visitor.api(f"cards/{card}/")["deck"]
    visitor.api(f"decks/{deck}/", {"new_per_day": 0}, "PATCH")
    page.goto("/study/")

    visitor.button("Learn 10 more cards").dblclick()

    expect(page.locator(".counts")).to_contain_text("10 new")
    page.goto(f"/decks/{deck}/")
    expect(page.get_by_text("Numbers allows 10 new cards today.")).to_be_visible()
    visitor.look("options-raised-limit")
    visitor.button("Go back to the usual limits").click()
    expect(page.get_by_text("The usual limits apply again.")).to_be_visible()
    assert visitor.api("study/next/")["card"] is None


def test_a_message_about_one_card_is_gone_when_the_next_is_answered(visit):
    visitor = visit()
    page, _ = visitor.page, add_cards(visitor, 3)
    start_studying(visitor)
    page.keyboard.press("-")
    expect(page.locator("#toast")).to_have_text("Card buried until tomorrow.")
    page.keyboard.type(" 4")
    assert page.locator("#toast").text_content() == ""


@pytest.mark.parametrize("script", ["", "<script></script>"])
def test_a_typed_answer_outlasts_an_edit_of_its_note(visit, script):
    visitor = visit()
    page, deck = visitor.page, visitor.api("decks/", {"name": "Typed"})["id"]
    fields = {"Front": "question 0", "Back": "answer"}
    note = visitor.api("notes/", {"deck": deck, "note_type": "Basic (type in the answer)", "fields": fields})
    # A card with a script gets a new document each time that it is shown.
    template = {
        "ord": 0,
        "name": "Card",
        "question": "{{Front}}{{type:Back}}" + script,
        "answer": "{{FrontSide}}",
    }
    visitor.api(f"note-types/{note['note_type_id']}/", {"templates": [template]}, "PATCH")
    start_studying(visitor)
    box = visitor.card.locator("#typeans")

    def edit(addition):
        visitor.button("More").click()
        visitor.button("Edit note").click()
        expect(page.get_by_role("textbox", name="Front", exact=True)).to_be_focused()
        page.keyboard.type(addition)
        page.keyboard.press("Control+Enter")
        expect(visitor.card).to_contain_text(addition)

    box.fill("ans")
    edit("-first")
    expect(box).to_have_value("ans")
    visitor.button("Show answer").click()
    edit("-second")
    expect(visitor.card.locator(".typeGood")).to_have_text(["ans", "ans"])

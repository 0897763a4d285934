import re
from datetime import UTC, datetime
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import PHONE
from tests.support.site import wait_for


def add_cards(visitor, count):
    deck = visitor.api("decks/", {"name": "Numbers"})["id"]
    fields = ({"Front": f"question {n}", "Back": f"answer {n}"} for n in range(count))
    return [visitor.api("notes/", {"deck": deck, "fields": each})["cards"][0] for each in fields]


def reviews(visitor):
    return visitor.api("reviews/")["results"]


def found(visitor, search):
    return [card["id"] for card in visitor.api(f"cards/?q={search}")["results"]]


def test_everything_by_keyboard_alone(visit):
    visitor = visit()
    page, cards = visitor.page, add_cards(visitor, 8)

    def press(*keys, then):
        for key in keys:
            page.keyboard.press(key)
        expect(visitor.card).to_have_text(then)

    page.goto("/")
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.textContent") == "Start studying":
            break
    press("Enter", then="question 0")
    # The first key, "3", must be ignored because the answer is not shown yet.
    press("3", "Space", "4", then="question 1")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("Bury note")
    visitor.look("keys")
    press("Escape", "f", "2", "*", then="question 1")
    expect(page.locator("#marks")).to_have_text("Orange ★ Marked")
    press("Enter", "Enter", then="question 2")
    wait_for(lambda: len(reviews(visitor)) == 2)
    press("-", then="question 3")
    press("@", then="question 4")
    press("Control+Delete", then="question 5")
    page.keyboard.press("Control+Shift+D")
    page.keyboard.type("3")
    press("Enter", then="question 6")

    page.keyboard.press("e")
    expect(page.get_by_role("textbox", name="Front", exact=True)).to_be_focused()
    page.keyboard.type(" - edited 1")
    visitor.look("study-edit")
    press("Control+Enter", then="question 6 - edited 1")
    page.keyboard.press("m")
    visitor.look("study-menu")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog", name="Card info")).to_contain_text("not been studied")
    page.keyboard.press("Escape")
    searches = ("flag:2", "tag:marked", "is:buried", "is:suspended", "prop:due=3", "edited")
    assert [found(visitor, search) for search in searches] == [[cards[n]] for n in (1, 1, 2, 3, 5, 6)]

    press("z", then="question 6")
    press("u", "Control+z", "z", then="question 3")
    wait_for(lambda: not found(visitor, "is:suspended"))
    page.reload()  # The undo history must survive a reload.
    expect(visitor.card).to_contain_text("question")
    for number in (2, 1):
        press("z", then=f"question {number}")
    press("z", "z", "z", then="question 0")
    wait_for(lambda: not reviews(visitor))
    assert found(visitor, "is:new%20flag:0%20tag:none%20-is:buried%20-edited") == cards
    page.keyboard.press("b")
    expect(page.locator("#summary")).to_have_text("8 cards")


def test_answers_given_offline_arrive_once_with_their_real_times(visit):
    visitor = visit(host="srsweb.test", **PHONE)
    page, cards = visitor.page, add_cards(visitor, 7)

    def answer(number):
        expect(visitor.card).to_have_text(f"question {number}")
        visitor.button("Show answer").tap()
        visitor.button("Easy").tap()

    page.goto("/study/")
    expect(visitor.card).to_have_text("question 0")
    # The test begins with the worst case: the server stores the answer, but its reply is lost.
    page.route(
        "**/answer/",
        lambda route: (
            route.fetch(
                url=route.request.url.replace("srsweb.test", "127.0.0.1"),
                headers=route.request.all_headers() | {"host": visitor.url[7:]},
            ),
            route.abort(),
        ),
        times=1,
    )
    answer(0)
    expect(page.get_by_text("1 answer waiting")).to_be_visible()
    assert len(reviews(visitor)) == 1
    page.context.set_offline(True)
    for number in (1, 2, 3):
        answer(number)
    visitor.button("Undo").tap()
    answer(3)
    visitor.button("More").tap()
    visitor.button("Suspend card").tap()
    expect(visitor.card).to_have_text("question 5")
    expect(page.get_by_text("4 answers waiting")).to_be_visible()
    visitor.look("study-offline")
    assert len(reviews(visitor)) == 1

    # After this, the page can be reloaded but its API requests still fail.
    page.route("**/api/**", lambda route: route.abort())
    page.context.set_offline(False)
    page.reload()
    expect(page.get_by_role("heading", name="No connection")).to_be_visible()
    back_at = datetime.now(UTC)
    page.unroute("**/api/**")

    expect(visitor.card).to_have_text("question 5")
    expect(page.locator("#waiting")).to_be_empty()
    assert [review["card"] for review in reviews(visitor)] == cards[:4]
    assert all(datetime.fromisoformat(review["at"]) < back_at for review in reviews(visitor))
    assert found(visitor, "is:suspended") == [cards[4]]
    visitor.expect_errors("ERR_INTERNET_DISCONNECTED", "ERR_FAILED")


@pytest.mark.parametrize("sender", ["second tab", "first tab"])
def test_a_second_tab_cannot_overwrite_the_first_ones_answer_and_shows_a_notice(visit, sender):
    visitor = visit()
    add_cards(visitor, 2)
    tabs = [visitor.page, visitor.page.context.new_page()]
    for tab in tabs:
        tab.goto("/study/")
        tab.get_by_role("button", name="Show answer").click()
    tabs[0].keyboard.press("4")
    wait_for(lambda: reviews(visitor))
    # The tabs share one queue of unsent answers, so the first tab can send the second tab's answer.
    if sender == "first tab":
        tabs[1].route("**/answer/", lambda route: None)
        tabs[0].evaluate("() => setInterval(() => dispatchEvent(new Event('online')), 500)")

    tabs[1].keyboard.press("1")

    expect(tabs[1].get_by_text("That answer was not counted")).to_be_visible()
    assert [review["rating"] for review in reviews(visitor)] == [4]
    visitor.expect_errors("409")


def test_a_newcomer_on_a_phone_tries_the_sample_with_two_buttons_and_practises(visit):
    visitor = visit(**PHONE)
    page = visitor.page
    visitor.go_to("Settings")
    page.get_by_label("only two answer buttons").check()
    visitor.button("Save study options").tap()
    page.get_by_role("link", name="Today").tap()
    visitor.button("Try a sample deck").tap()
    expect(visitor.card).to_contain_text("capital of Australia")
    visitor.button("More").tap()
    visitor.button("Deck options").tap()
    page.locator("summary", has_text="Advanced").tap()
    page.get_by_label("New cards a day").last.fill("1")
    page.get_by_label("Learning steps", exact=True).fill("")
    visitor.button("Save", exact=True).last.tap()
    expect(page.get_by_text("The deck and its preset “Default” are saved")).to_be_visible()
    visitor.look("options")

    page.get_by_role("link", name="Study", exact=True).tap()
    visitor.button("Show answer").tap()
    expect(page.locator(".answers").get_by_role("button")).to_have_text(
        [re.compile("Again"), re.compile("Good")]
    )
    visitor.button("Good").tap()
    expect(page.locator("#finish")).to_contain_text("keeps 10 new cards for later days")
    visitor.look("study-limit")
    visitor.button("Learn 10 more cards").tap()
    expect(page.locator(".counts")).to_contain_text("10 new")

    page.goto("/practice/?q=Canberra")
    visitor.look("practice")
    visitor.button("Start").tap()
    for button in ("Again", "Good"):
        visitor.button("Show answer").tap()
        visitor.button(button, exact=True).tap()
    expect(page.get_by_role("heading", name="Practice finished")).to_be_visible()
    assert [review["kind"] for review in reviews(visitor)] == ["answer", "practice", "practice"]


def test_in_a_secure_context_the_site_is_an_installable_app_with_a_page_for_no_connection(visit):
    visitor = visit()
    page = visitor.page
    page.evaluate("navigator.serviceWorker.ready")
    problems = page.context.new_cdp_session(page).send("Page.getInstallabilityErrors")["installabilityErrors"]
    assert {problem["errorId"] for problem in problems} <= {"in-incognito"}

    page.context.set_offline(True)
    page.goto("/study/")

    expect(page.get_by_role("heading", name="No connection")).to_be_visible()
    visitor.look("offline")
    visitor.expect_errors("ERR_INTERNET_DISCONNECTED")


def test_a_card_that_could_not_be_drawn_is_not_graded_and_comes_once_it_can(visit):
    visitor = visit()
    page, _ = visitor.page, add_cards(visitor, 1)
    page.route("**/frame/", lambda route: route.abort(), times=1)
    page.goto("/study/")
    expect(visitor.button("Show answer")).to_be_disabled()
    visitor.button("Show answer").click(force=True)
    expect(page.get_by_text("still loading")).to_be_visible()
    page.keyboard.press("1")
    expect(visitor.card).to_have_text("question 0")
    assert not reviews(visitor)
    visitor.expect_errors("ERR_FAILED")


def test_a_double_tap_does_not_grade(visit):
    visitor = visit(**PHONE)
    page, _ = visitor.page, add_cards(visitor, 2)
    page.goto("/study/")
    expect(visitor.card).to_have_text("question 0")
    page.clock.install()
    page.clock.pause_at(datetime.now(UTC).timestamp() + 5)
    box = visitor.button("Show answer").bounding_box()
    for _ in range(2):
        page.touchscreen.tap(box["x"] + 20, box["y"] + 20)
    page.clock.resume()
    visitor.button("Good").tap()
    assert [review["rating"] for review in wait_for(lambda: reviews(visitor))] == [3]


def test_a_card_leaves_the_screen_when_its_undo_is_refused(visit):
    visitor = visit()
    page, [card, _] = visitor.page, add_cards(visitor, 2)
    page.goto("/study/")
    expect(visitor.card).to_have_text("question 0")
    page.keyboard.type(" 1")
    wait_for(lambda: reviews(visitor))
    visitor.api(f"cards/{card}/answer/", {"rating": 4, "version": 1, "key": str(uuid4())})
    page.keyboard.press("z")
    expect(page.get_by_text("latest review")).to_be_visible()
    expect(visitor.card).to_have_text("question 1")
    visitor.expect_errors("409")


def test_an_answer_refreshes_only_the_start_of_a_long_queue_and_the_rest_stays_usable_offline(visit):
    visitor = visit()
    page, cards = visitor.page, add_cards(visitor, 45)
    visitor.api(f"presets/{visitor.api('presets/')['results'][0]['id']}/", {"new_per_day": 45}, "PATCH")

    def answer(number):
        expect(visitor.card).to_have_text(f"question {number}")
        page.keyboard.press("Space")
        page.keyboard.press("4")

    page.goto("/study/")
    expect(visitor.card).to_have_text("question 0")
    visitor.api("cards/bulk/", {"action": "suspend", "cards": [cards[2]]})
    with page.expect_response("**/answer/") as check:
        answer(0)
    assert [card["id"] for card in check.value.json()["upcoming"]] == cards[3:5]
    # Answers get no reply from here on, so the page cannot refresh its queue and must use preloaded cards.
    page.route("**/answer/", lambda route: None)

    for number in (1, 3, 4, 5, 6):
        answer(number)
    expect(visitor.card).to_have_text("question 7")


def test_an_answer_takes_one_request_and_its_reply_updates_the_queue(visit):
    visitor = visit()
    page, cards, requests = visitor.page, add_cards(visitor, 3), []
    with page.expect_response("**/offline/cards/*"):  # The page first downloads the day in the background.
        page.goto("/study/")
    expect(visitor.card).to_have_text("question 0")
    visitor.api("cards/bulk/", {"action": "suspend", "cards": [cards[2]]})  # The page has loaded this card.
    page.on("request", lambda request: "/api/" in request.url and requests.append(request.url.split("/")[-2]))

    with page.expect_response("**/answer/"):
        page.keyboard.type(" 4")
    expect(visitor.card).to_have_text("question 1")
    page.keyboard.type(" 4")
    expect(page.locator("#finish dd").first).to_have_text("2")
    assert requests == ["answer", "answer"]
    assert [review["card"] for review in reviews(visitor)] == cards[:2]


def test_an_answer_counts_although_the_deck_being_studied_was_deleted(visit):
    visitor = visit()
    page, [card] = visitor.page, add_cards(visitor, 1)
    studied = visitor.api("decks/", {"name": "Parent"})["id"]
    own = visitor.api(f"cards/{card}/")["deck"]
    visitor.api(f"decks/{own}/", {"name": "Parent::Numbers"}, "PATCH")
    page.goto(f"/study/?deck={studied}")
    expect(visitor.card).to_have_text("question 0")
    visitor.api(f"decks/{own}/", {"name": "Numbers"}, "PATCH")
    visitor.api(f"decks/{studied}/", {}, "DELETE")

    page.keyboard.type(" 4")
    assert [review["card"] for review in wait_for(lambda: reviews(visitor))] == [card]
    page.close()  # The page would go on asking for the deleted deck's queue.
    visitor.expect_errors("404")

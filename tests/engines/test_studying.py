"""Tests of grading, undo, the editor and the outbox of unsent answers, in every engine."""

from selenium.webdriver import ActionChains, Keys


def numbered_cards(deck, count):
    return [deck.add(f"question {number}", f"answer {number}") for number in range(count)]


def test_grading_by_key_and_by_pointer_and_undoing_both(browser, deck):
    first, second, _ = numbered_cards(deck, 3)
    browser.open("/study/")
    browser.expect_on_card("#qa", ["question 0"])

    browser.press(" ")
    browser.expect_on_card("#qa", ["question 0 answer 0"])
    browser.press("4")
    browser.expect_on_card("#qa", ["question 1"])
    browser.click("Show answer")
    browser.click("Hard")
    browser.until(lambda: deck.answers() == [(first, 4), (second, 2)])

    browser.driver.refresh()
    browser.expect_on_card("#qa", ["question 2"])
    browser.click("Undo")
    browser.expect_on_card("#qa", ["question 1"])
    browser.script("addEventListener('message', ({ data }) => (window.lastRequest = data.type))")
    browser.find("#card").click()  # Keyboard shortcuts must still work after a click on the card.
    browser.until(lambda: browser.script("return window.lastRequest") == "release")
    browser.press("z")
    browser.expect_on_card("#qa", ["question 0"])
    browser.until(lambda: deck.answers() == [])


def test_the_editor_adds_a_formatted_note_and_changes_it_while_studying(browser, deck):
    browser.open(f"/add/?deck={deck.id}")
    browser.find("[role=textbox][aria-label=Front]").click()
    browser.press("1<")
    browser.find("[aria-label=Bold]").click()
    browser.press("two")
    browser.find("[role=textbox][aria-label=Back]").click()
    browser.press("yes", Keys.ENTER, "always")
    browser.expect_on_card("#qa", ["1<two yes always"], frame="#draft iframe")
    browser.screenshot("add")
    browser.click("Add note")
    browser.find("#toast", "Added 1 card.")

    browser.open("/study/")
    browser.expect_on_card("#qa b", ["two"])
    browser.press("e")
    browser.until(lambda: browser.script("return document.activeElement.ariaLabel") == "Front")
    browser.press("?")
    ActionChains(browser.driver).key_down(Keys.CONTROL).send_keys(Keys.ENTER).key_up(Keys.CONTROL).perform()
    browser.expect_on_card("#qa", ["1<two?"])

    browser.driver.refresh()
    browser.expect_on_card("#qa", ["1<two?"])
    fields = deck.api("notes/")["results"][0]["fields"]
    # Firefox puts the typed character after the bold text, and the other engines put it inside.
    assert fields["Front"] in ("1&lt;<b>two?</b>", "1&lt;<b>two</b>?")
    assert fields["Back"] == "yes<br>always"


def test_answers_wait_in_the_outbox_and_arrive_once_after_the_page_was_left(browser, deck, relay):
    cards = numbered_cards(deck, 3)
    browser.open("/study/")
    browser.expect_on_card("#qa", ["question 0"])

    with relay.cut():
        for following in ("question 1", "question 2"):
            browser.press(" ", "4")
            browser.expect_on_card("#qa", [following])
        browser.expect("#waiting", ["2 answers waiting"])
        browser.screenshot("outbox")
        browser.driver.get("about:blank")
    assert deck.answers() == []

    browser.open("/study/")
    browser.expect_on_card("#qa", ["question 2"])
    browser.expect("#waiting", [""])
    assert deck.answers() == [(cards[0], 4), (cards[1], 4)]

"""Tests of card content in every engine: images, maths, scripts, sound and typed answers."""

from selenium.webdriver import Keys

from tests.engines.deck import PICTURE

TYPED = "Basic (type in the answer)"
PLAYED = ".replay-button[data-played]:not(.unplayable)"


def start_studying(browser):
    browser.open("/")
    browser.click("Start studying")


def test_a_card_shows_its_picture_maths_and_script(browser, deck):
    picture = deck.upload("icon.png", PICTURE)
    library = deck.upload("library.js", b"var fromLibrary = 'from the library';")
    deck.add_with_template(
        f'<img src="{picture}"> <script src="{library}"></script>'
        r"""{{Front}} \(x^2\) <b></b>
        <script>$("b").text(fromLibrary); sessionStorage.setItem("kept", "from the question")</script>""",
        r"""\[\frac12\] <b></b> <script>$("b").text(sessionStorage.getItem("kept"))</script>""",
    )
    start_studying(browser)

    browser.expect_on_card("b", ["from the library"])
    browser.until(lambda: browser.card_script("return document.images[0].naturalWidth") == 192)
    browser.expect_count_on_card("mjx-container [data-mml-node=msup]", 1)
    browser.screenshot("card")
    browser.press(" ")
    browser.expect_on_card("b", ["from the question"])
    browser.expect_count_on_card("mjx-container[display] [data-mml-node=mfrac]", 1)


def test_a_card_shows_files_whose_names_differ_in_case_or_begin_with_a_dot(browser, deck):
    picture = deck.upload("icon.png", PICTURE)
    deck.add(f'<img src="{picture.upper()}"><img src="./{picture}">')
    start_studying(browser)

    widths = "return [...document.images].map((image) => image.naturalWidth)"
    browser.until(lambda: browser.card_script(widths) == [192, 192])


def test_a_card_shows_its_own_page_in_a_frame_without_running_its_scripts(browser, deck):
    picture = deck.upload("icon.png", PICTURE)
    page = f'<p>Handout</p><img src="{picture}"><script>document.body.append("ran")</script>'
    deck.add(f'<iframe src="{deck.upload("page.html", page.encode())}"></iframe>')
    start_studying(browser)

    def shown():
        with browser.inside_card():
            browser.driver.switch_to.frame(0)
            return browser.driver.find_element("tag name", "body").text

    browser.expect_count_on_card("iframe[srcdoc]", 1)
    browser.until(lambda: shown() == "Handout")
    browser.screenshot("handout")


def test_every_sound_of_four_cards_plays_by_itself(browser, deck):
    # The second sound begins so long after the key press that browsers do not treat it as started by the
    # user.
    sounds = deck.sound_tag(seconds=1.3) + deck.sound_tag(seconds=0.1)
    deck.add("silent")
    deck.add(f"<b>1</b>{sounds}")
    # Because this card has a script, the next card is shown in a new document.
    deck.add(f"<b>2</b>{sounds}<script>0</script>")
    deck.add(f"<b>3</b>{sounds}")
    deck.add(f"<b>4</b>{sounds}")
    start_studying(browser)
    browser.expect_on_card("#qa", ["silent"])

    for number in "1234":
        browser.press(" ", "4")
        browser.expect_on_card("b", [number])
        browser.expect_count_on_card(PLAYED, 2)


def test_a_sound_that_the_browser_refuses_says_so_and_plays_when_pressed(browser, deck):
    deck.add(deck.sound_tag(seconds=0.1))
    browser.open("/study/")
    # Chromium treats WebDriver commands as user gestures, and so allows the sound.
    browser.expect_count_on_card(PLAYED if browser.engine == "chromium" else ".replay-button.refused", 1)
    browser.screenshot("sound-refused")

    browser.click_on_card(".replay-button")

    browser.expect_count_on_card(f"{PLAYED}:not(.refused)", 1)


def test_typing_goes_into_the_box_of_a_first_card_and_of_later_ones(browser, deck):
    first, second = (deck.add(front, "a-bad", TYPED) for front in ("first", "second"))
    start_studying(browser)

    for _ in (first, second):
        browser.until(browser.card_has_focus)
        # Each of these keys would trigger a shortcut if the page received it instead of the input box.
        browser.press("a-bad", Keys.ENTER)
        browser.find("button", "Easy")
        browser.expect_on_card(".typeGood", ["a-bad"])
        browser.screenshot("typed")
        browser.press("4")

    browser.until(lambda: deck.answers() == [(first, 4), (second, 4)])


def test_typing_goes_on_in_the_box_after_a_click_on_the_play_button(browser, deck):
    deck.add(deck.sound_tag(seconds=0.1), "a-bad", TYPED)
    browser.open("/study/")
    browser.until(browser.card_has_focus)
    browser.press("a-")

    browser.click_on_card(".replay-button")
    browser.press("bad", Keys.ENTER)

    browser.find("button", "Easy")
    browser.expect_on_card(".typeGood", ["a-bad"])


def test_typing_goes_into_the_box_of_a_card_that_follows_the_finish_screen(browser, deck):
    browser.open("/study/")
    browser.until(lambda: browser.script("return !document.querySelector('#reveal').ariaDisabled"))
    browser.find("#finish")
    deck.add("front", "a-bad", TYPED)
    # This simulates the user returning to the tab.
    browser.script("document.dispatchEvent(new Event('visibilitychange'))")

    browser.until(browser.card_has_focus)
    browser.press("a-bad", Keys.ENTER)
    browser.find("button", "Easy")
    browser.expect_on_card(".typeGood", ["a-bad"])


def test_undo_by_key_goes_on_past_a_card_with_a_box_and_any_other_key_is_typed(browser, deck):
    for front in ("first", "second"):
        deck.add(front, "a-bad", TYPED)
    start_studying(browser)
    for _ in range(2):
        browser.until(browser.card_has_focus)
        browser.press(Keys.ENTER)
        browser.find("button", "Easy")
        browser.press("4")
    browser.until(lambda: len(deck.answers()) == 2)

    for front in ("second", "first"):
        browser.press("z")
        browser.expect_on_card("#qa", [front])
    browser.until(lambda: deck.answers() == [])

    browser.press("a-bad", Keys.ENTER)
    browser.expect_on_card(".typeGood", ["a-bad"])

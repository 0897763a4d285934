"""Browser actions for the tests. They use only standard WebDriver, so they work in every engine."""

import os
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urljoin

from selenium.common import WebDriverException
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

WIDE, NARROW = 1280, 390


class Browser:
    def __init__(self, engine, driver, url):
        self.engine, self.driver, self.url = engine, driver, url

    def open(self, path):
        self.driver.get(self.url + path)

    def log_in(self, link):
        self.driver.get(urljoin(link, "/static/icon-192.png"))
        # Logging in would end the last test's session, and the reply to a late request of that test would
        # then delete the new cookie.
        self.driver.delete_cookie("srsweb_session")
        self.driver.get(link)
        # If the last test's user kept cards, the basic service worker now replaces theirs. WebKit drops a
        # navigation that begins during that, and shows about:blank.
        self.until(lambda: self.script(_HAS_BASIC_WORKER))
        self.click("Log in as")
        self.until(
            lambda: self.script("return location.pathname === '/' && document.readyState === 'complete'")
        )

    def keep_cards(self):
        """Choose to keep cards on this device, and wait until they and the app are stored."""
        self.open("/")
        self.click("Keep cards on this device")
        self.find("#offline-summary", " ready.", seconds=90)
        self.expect("#offline-details", [""])

    def until(self, condition, seconds=20):
        """Poll `condition` and return its first true value, or fail after `seconds`.

        A WebDriver error counts as false, because it occurs while a page or a card is being replaced.
        """
        deadline, problem = time.monotonic() + seconds, None
        while time.monotonic() < deadline:
            try:
                if value := condition():
                    return value
            except WebDriverException as error:
                problem = error
            time.sleep(0.05)
        raise AssertionError(f"waited in vain at {self.driver.current_url}") from problem

    def script(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    def find(self, selector, text="", seconds=20):
        """Wait for a visible element that matches `selector` and contains `text`, and return the first."""
        source = """return [...document.querySelectorAll(arguments[0])]
            .find((each) => each.getClientRects().length && each.textContent.includes(arguments[1]))"""
        return self.until(lambda: self.script(source, selector, text), seconds)

    def click(self, text):
        # The rating buttons ignore clicks for a moment after they appear, so that a double tap does not grade
        # the card.
        self.until(lambda: not self.script("return document.querySelector('.settling') !== null"))
        target = self.find("a, button", text)
        # WebKit's driver neither scrolls to nor clicks an element of which less than a pixel is in view.
        self.script("arguments[0].scrollIntoView({block: 'nearest'})", target)
        target.click()

    def choose(self, selector, value):
        Select(self.find(selector)).select_by_value(value)

    def fill(self, selector, text):
        (field := self.find(selector)).clear()
        field.send_keys(text)

    def press(self, *keys):
        """Send key presses to the element that has the focus, as a real keyboard does."""
        actions = ActionChains(self.driver)
        for key in "".join(keys):
            actions.send_keys(key).pause(0.05)
        actions.perform()

    def expect(self, selector, expected, seconds=20):
        """Wait until the elements that match `selector` have exactly the `expected` texts."""
        self._expect(lambda: self.script(_TEXTS, selector), expected, seconds)

    @contextmanager
    def inside_card(self, frame="#card"):
        had_focus = self.card_has_focus()
        try:
            for selector in (frame, "iframe:last-of-type"):
                self.driver.switch_to.frame(self.driver.find_element(By.CSS_SELECTOR, selector))
            yield
        finally:
            self.driver.switch_to.default_content()
            if self.engine == "webkit" and not had_focus and self.card_has_focus():
                # WebKit's driver focuses any frame that it switches to, so the focus is returned to the page.
                self.script("const frame = document.activeElement; focus(); frame.blur()")

    def card_has_focus(self):
        return self.script("return document.activeElement.matches('.card-frame')")

    def card_script(self, source, *arguments, frame="#card"):
        with self.inside_card(frame):
            return self.script(source, *arguments)

    def expect_on_card(self, selector, expected, frame="#card"):
        self._expect(lambda: self.card_script(_TEXTS, selector, frame=frame), expected, 20)

    def expect_count_on_card(self, selector, expected):
        source = "return document.querySelectorAll(arguments[0]).length"
        self._expect(lambda: self.card_script(source, selector), expected, 20)

    def click_on_card(self, selector):
        self.expect_count_on_card(selector, 1)
        with self.inside_card():
            self.find(selector).click()

    def screenshot(self, name):
        """Save screenshots of a narrow and a wide window, if SRSWEB_TEST_SCREENSHOTS names a folder."""
        if folder := os.environ.get("SRSWEB_TEST_SCREENSHOTS"):
            for width in (NARROW, WIDE):
                self.driver.set_window_size(width, 950)
                time.sleep(0.7)
                self.driver.save_screenshot(Path(folder, f"{self.engine}-{name}-{width}.png"))

    def _expect(self, read, expected, seconds):
        with suppress(AssertionError):
            self.until(lambda: read() == expected, seconds)
            return
        found = read()
        assert found == expected, f"{found!r} is not {expected!r}"


_HAS_BASIC_WORKER = """return !navigator.serviceWorker || navigator.serviceWorker.getRegistration().then(
    (found) => found?.active?.state === "activated" && found.active.scriptURL.endsWith("/sw.js"))"""
_TEXTS = """return [...document.querySelectorAll(arguments[0])]
    .map((each) => each.innerText.replace(/\\s+/g, " ").trim())"""

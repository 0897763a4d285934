import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Error

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
# Links inside a sentence are left out, and so is Django's admin site, which has no element `.top`.
_SMALL_CONTROLS = """() => [...document.querySelectorAll(`body:has(.top, .study) :is(
  button:not(.link, .visually-hidden), .button, nav a, summary, select, textarea, label.check,
  input:not([type=checkbox], [type=radio])
)`)].filter((control) => {
  const { width, height } = control.getBoundingClientRect();
  return control.checkVisibility() && Math.min(width, height) < 47.5;
}).map((control) => control.outerHTML.slice(0, 120))"""


class Visitor:
    def __init__(self, browser, site, host="127.0.0.1", port=None, **options):
        self.site, self.errors, self.url = site, [], f"http://{host}:{port or urlsplit(site.url).port}"
        options = {"viewport": {"width": 1280, "height": 800}, "timezone_id": "Europe/Berlin"} | options
        self.page = browser.new_context(base_url=self.url, locale="en-GB", **options).new_page()
        self.page.on("console", lambda message: message.type == "error" and self._record_error(message.text))
        self.page.on("pageerror", lambda error: self._record_error(str(error)))
        self._is_closing = False

    def _record_error(self, text):
        if not self._is_closing:
            self.errors.append(text)

    def close(self):
        """Leave the site first, because Chromium can hang if it closes a page that is reloading itself."""
        if self._is_closing:
            return
        self.page.context.cookies()  # Playwright delivers the page's pending errors only during a call.
        self._is_closing = True
        for page in self.page.context.pages:
            with suppress(Error):  # The reload may interrupt this, and is then over.
                page.goto("about:blank", timeout=5000)
        self.page.context.close()

    def log_in_as_new(self, name, *options):
        made = self.site.add_user(name, "--timezone", "Europe/Berlin", *options)
        self.name, self.token = name, made["token"]
        self.log_in(made["login_url"])

    def log_in(self, link):
        self.page.goto(urlsplit(link).path)
        self.button("Log in as").click()
        self.page.wait_for_url("/")

    def api(self, path, data=None, method=None):
        return self.site.api(self.token, path, data, method)

    def button(self, name, **options):
        return self.page.get_by_role("button", name=name, **options)

    @property
    def card(self):
        return self.page.frame_locator("#card").frame_locator("iframe").last.locator("body")

    def expect_errors(self, *causes):
        self.errors[:] = [error for error in self.errors if not any(cause in error for cause in causes)]

    def go_to(self, place):
        """Follow a link of the More menu."""
        self.page.get_by_role("navigation", name="Main").get_by_role("button", name="More").click()
        self.page.get_by_role("navigation", name="More").get_by_text(place, exact=True).click()

    def look(self, name):
        """Check the page's width on phones and a desktop, the size of its controls, and its accessibility.

        If SRSWEB_TEST_SCREENSHOTS names a folder, also save screenshots there.
        """
        page, size = self.page, self.page.viewport_size
        for width in (320, 390, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth", timeout=5000)
            if width == 390:
                assert page.evaluate(_SMALL_CONTROLS) == []
            if (folder := os.environ.get("SRSWEB_TEST_SCREENSHOTS")) and width > 320:
                page.wait_for_timeout(400)
                page.screenshot(path=Path(folder, f"{name}-{width}.png"), full_page=True, caret="initial")
        page.set_viewport_size(size)
        # Frames are left out of the accessibility check, because a card's HTML comes from the deck's author.
        found = (
            Axe().run(page, options={"iframes": False, "resultTypes": ["violations"]}).response["violations"]
        )
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert not serious, [
            (each["id"], [node["html"][:200] for node in each["nodes"][:3]]) for each in serious
        ]

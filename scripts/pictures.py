"""Makes the README's pictures from the demo: each shows a page on a desktop and on a phone."""

from base64 import b64encode
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Page, sync_playwright

from tests.support.files import ROOT, chromium_path
from tests.support.site import Site

_FOLDER = ROOT / "docs" / "pictures"
_DESKTOP, _PHONE = (1200, 860), (390, 800)
_LAYOUT = """
<body style="margin: 0; display: flex; gap: 32px; align-items: center; padding: 32px; background: #d9e8e5">
  <img src="{}" style="height: 860px; border-radius: 12px; outline: 1px solid #b9ccc8">
  <img src="{}" style="height: 800px; border: 10px solid #1a211f; border-radius: 36px">
"""


def study(page: Page) -> None:
    page.goto("/")
    page.get_by_role("link", name="Diagrams", exact=True).click()
    page.get_by_role("button", name="Show answer").click()
    page.mouse.move(0, 0)


def today(page: Page) -> None:
    page.goto("/")


def dashboard(page: Page) -> None:
    page.goto("/dashboard/")
    page.locator(".js-plotly-plot").last.wait_for()


def save_picture(browser: Browser, page: Page, show: Callable[[Page], None]) -> None:
    shots = []
    for width, height in (_DESKTOP, _PHONE):
        page.set_viewport_size({"width": width, "height": height})
        show(page)
        page.wait_for_timeout(1000)  # The card's frame gives no sign when its picture has been drawn.
        shots.append(f"data:image/png;base64,{b64encode(page.screenshot()).decode()}")
    sheet = browser.new_page(viewport={"width": 1706, "height": 924})
    sheet.set_content(_LAYOUT.format(*shots))
    sheet.screenshot(path=_FOLDER / f"{show.__name__}.png")


def main() -> None:
    with TemporaryDirectory() as folder, Site(Path(folder)) as site, sync_playwright() as playwright:
        login_path = urlsplit(site.json("demo")["login_url"]).path
        browser = playwright.chromium.launch(executable_path=chromium_path())
        page = browser.new_page(base_url=site.start().url)
        page.goto(login_path)
        page.get_by_role("button", name="Log in as").click()
        page.wait_for_url("/")
        for show in (study, today, dashboard):
            save_picture(browser, page, show)


if __name__ == "__main__":
    main()

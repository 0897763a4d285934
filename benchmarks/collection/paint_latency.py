"""Measures, in Chromium, the time from pressing a rating key until the next question is painted."""

import os
import shutil

from playwright.sync_api import Page, expect, sync_playwright

from benchmarks.collection.learner import Learner

DELAY_MS = 200
_NOW = "performance.timeOrigin + performance.now()"
_RECORD_KEY_TIMES = """addEventListener("keydown", (event) => {
  window.pressedAt = performance.timeOrigin + event.timeStamp;
}, true)"""
# A task that is posted from an animation frame runs once that frame has been painted.
_RECORD_PAINT_TIMES = f"""(qa) => new MutationObserver(() => {{
  window.painted = new Promise((resolve) => requestAnimationFrame(() => setTimeout(() => resolve({_NOW}))));
}}).observe(qa, {{ childList: true }})"""
_ROUND_TRIP = f"""async () => {{
  const began = {_NOW};
  await fetch("/api/v1/decks/");
  return {_NOW} - began;
}}"""


def paint_times(learner: Learner, cards: int) -> list[float]:
    names = [os.environ.get("SRSWEB_TEST_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=next(filter(None, map(shutil.which, names))))
        page = browser.new_page(base_url=learner.site.url)
        page.goto(learner.login_path())
        page.get_by_role("button", name="Log in as").click()
        page.wait_for_url("/")
        network = page.context.new_cdp_session(page)
        network.send("Network.enable")
        unlimited = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
        network.send("Network.emulateNetworkConditions", unlimited | {"latency": DELAY_MS})
        page.goto("/study/")
        assert page.evaluate(_ROUND_TRIP) >= DELAY_MS, "The delay is not in force."

        times = time_grading(page, cards)
        browser.close()
    return times


def time_grading(page: Page, cards: int) -> list[float]:
    """Grade cloze cards on an open study page, and return the seconds until each next one was painted."""
    card = page.frame_locator("#card").frame_locator("iframe").last.locator("#qa")
    expect(card).to_contain_text("[...]", timeout=30_000)
    page.evaluate(_RECORD_KEY_TIMES)
    card.evaluate(_RECORD_PAINT_TIMES)
    times = []
    for _ in range(cards):
        page.keyboard.press("Space")
        expect(card).not_to_contain_text("[...]")
        page.wait_for_timeout(300)
        page.keyboard.press("3")
        # Querying the page any sooner would slow down the paint that is being measured.
        page.wait_for_timeout(300)
        expect(card).to_contain_text("[...]")
        times.append((card.evaluate("() => window.painted") - page.evaluate("window.pressedAt")) / 1000)
    return times

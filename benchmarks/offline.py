"""Times studying offline and coming back: python -m benchmarks.offline browser|answers

With `browser`, a simulated learner stores 4,000 cards in Chromium, and studies them with the server stopped.
With `answers`, one sends 1,000 answers singly and as a batch, and then batches while another learner studies.
"""

import random
import time
from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from playwright.sync_api import Page, expect, sync_playwright

from benchmarks.collection.learner import Learner
from benchmarks.collection.paint_latency import time_grading
from benchmarks.collection.timing import p95, seconds
from benchmarks.generator import cached_package
from benchmarks.neighbour import Student
from core.basics.days import now_ms, to_datetime
from tests.engines.browser import Browser
from tests.engines.drivers import chromium
from tests.support.files import chromium_path
from tests.support.site import Site, fresh_site, wait_for

_CARDS = {"browser": 4000, "answers": 30_000}
_BATCH = 1000
_OPENINGS = 7
_CARD_PAINTED = (
    "return performance.timeOrigin + performance.getEntriesByName('first-contentful-paint')[0].startTime"
)
# The last large paint is that of the cards to study, which come after the page's heading.
_TODAY_PAINTED = """new PerformanceObserver((list) => arguments[0](list.getEntries().at(-1).startTime))
    .observe({ type: "largest-contentful-paint", buffered: true })"""


def _open_to_first_card(site: Site, profile: Path) -> tuple[float, float]:
    """Start a browser, and return the seconds until Today is painted and from its button to the first card.

    This uses WebDriver, because Playwright watches every request and frame, which slows a page's start.
    """
    with chromium(profile) as driver:
        browser = Browser("chromium", driver, site.url)
        time.sleep(2)  # The browser's own start is not the app's.
        browser.open("/")
        time.sleep(1.5)  # Querying the page any sooner would slow down what is being measured.
        today_ms = driver.execute_async_script(_TODAY_PAINTED)
        browser.find("#work a").click()
        time.sleep(1.5)
        card_ms = browser.card_script(_CARD_PAINTED) - browser.script("return performance.timeOrigin")
    return today_ms / 1000, card_ms / 1000


def _time_browser(learner: Learner, profile: Path) -> None:
    with sync_playwright() as playwright:

        def start() -> Page:
            options: dict[str, Any] = {"executable_path": chromium_path(), "base_url": learner.site.url}
            return playwright.chromium.launch_persistent_context(profile, **options).pages[0]

        page = start()
        page.goto(learner.login_path())
        page.get_by_role("button", name="Log in as").click()
        page.get_by_role("button", name="Keep cards on this device").click()
        summary = page.locator("#offline-summary")
        took_s = seconds(lambda: expect(summary).to_contain_text(" ready.", timeout=600_000))
        expect(page.locator("#offline-details")).to_be_hidden()
        print(f"First download | {took_s:.1f} s | {summary.inner_text()}")
        page.context.close()
        with learner.site.stopped():
            openings = [_open_to_first_card(learner.site, profile) for _ in range(_OPENINGS)]
            today_s, card_s = map(median, zip(*openings, strict=True))
            totals = [sum(opening) for opening in openings]
            print(f"Open to Today | {today_s:.2f} s\nIts button to the first card | {card_s:.2f} s")
            print(f"Both | median {median(totals):.2f} s | slowest {max(totals):.2f} s")
            (page := start()).goto("/study/")
            print(f"Grade key to paint, p95 | {1000 * p95(time_grading(page, 50)):.0f} ms")
            page.context.close()


def _answers(card_ids: list[int], end_ms: int) -> list[dict[str, Any]]:
    """Return answers a millisecond apart, so that they follow the last run's. Some cards get several."""
    rng = random.Random(1)
    return [
        {
            "card": rng.choice(card_ids),
            "rating": rng.choices([1, 3], [1, 4])[0],
            "key": str(uuid4()),
            "duration_ms": 5000,
            "answered_at": to_datetime(end_ms - _BATCH + number).isoformat(),
        }
        for number in range(_BATCH)
    ]


def _send_singly(learner: Learner, answers: list[dict[str, Any]]) -> None:
    for answer in answers:
        learner.api(f"cards/{answer['card']}/answer/", answer | {"version": 0, "with_card": False})


def _send_batch(learner: Learner, answers: list[dict[str, Any]]) -> None:
    results = learner.api("answers/", {"answers": answers})["results"]
    assert {result["status"] for result in results} == {"stored"}


def _time_sending(name: str, learner: Learner, card_ids: list[int], *, are_late: bool) -> None:
    times = []
    for send, own in ((_send_singly, card_ids[::2]), (_send_batch, card_ids[1::2])):
        learner.resume()
        if are_late:  # Another device has answered the same cards a moment later.
            _send_batch(learner, _answers(own, now_ms()))
        answers = _answers(own, now_ms() - 600_000 * are_late)
        jobs_before = learner.api("jobs/")["count"]
        times.append(seconds(partial(send, learner, answers)))
        jobs = learner.api("jobs/")["count"] - jobs_before
        wait_for(lambda: all(job["finished_at"] for job in learner.api("jobs/")["results"]), 900)
    singly_s, batch_s = times
    print(
        name,
        f"{batch_s:.1f} s",
        f"{singly_s:.1f} s",
        f"{batch_s / singly_s:.2f}",
        jobs,
        sep=" | ",
        flush=True,
    )


def _time_neighbour(site: Site, learner: Learner, card_ids: list[int]) -> None:
    def send() -> None:
        learner.resume()
        _send_batch(learner, _answers(card_ids, now_ms()))

    student = Student(site)
    works: dict[str, Callable[[], None]] = {
        "idle": lambda: time.sleep(1),
        "beside one batch after another": send,
    }
    for name, work in works.items():
        times, errors, _ = student.answer_during(work)
        print(
            f"Another learner's answer, p95, {name} | {1000 * p95(times):.0f} ms | {errors} errors",
            flush=True,
        )


def _fit(learner: Learner) -> None:
    learner.api("model/", {"pinned": "context"}, "PATCH")  # This model costs the most for each answer.
    assert wait_for(lambda: learner.finished_job("optimize"), 1800)["result"]["model"] == "context"


def _time_answers(learner: Learner) -> None:
    pages = (learner.api(f"cards/?q=is:review&page_size=1000&page={n}")["results"] for n in range(1, 6))
    card_ids = [card["id"] for page in pages for card in page]
    print("1,000 answers | As a batch | Singly | Ratio | Rebuilds after the batch")
    _time_sending("Default model", learner, card_ids[:1400], are_late=False)
    _fit(learner)
    _time_sending("`context`", learner, card_ids[1400:2800], are_late=False)
    _time_sending("`context`, all late", learner, card_ids[2800:4200], are_late=True)
    _time_neighbour(learner.site, learner, card_ids[:1400])


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.offline", description=__doc__)
    parser.add_argument("part", choices=_CARDS)
    parser.add_argument("--cache", type=Path, help="A folder that keeps the generated package.")
    options = parser.parse_args()
    with TemporaryDirectory() as name, fresh_site(folder := Path(name)) as site:
        learner = Learner(site.start(), "learner")
        learner.api("model/", {"fits_nightly": False}, "PATCH")
        site.json("importfile", learner.name, cached_package(options.cache or folder, _CARDS[options.part]))
        learner.resume()
        if options.part == "answers":
            return _time_answers(learner)
        _fit(learner)
        learner.allow_reviews(9999)
        learner.api("cards/bulk/", {"action": "set_due", "days": "0-1", "q": ""})
        return _time_browser(learner, folder / "profile")


if __name__ == "__main__":
    main()

"""Times Browse in Chromium, with 5,000 nested tags on 30,000 cards: python -m benchmarks.browse_page

Each time runs from the click or key until the page has drawn the result.
"""

import random
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from playwright.sync_api import Page, sync_playwright

from tests.support.files import chromium_path
from tests.support.site import Site

CARDS, TAGS_ON_A_NOTE, ROUNDS = 30_000, 5, 5
# With their 555 parents, these are 5,055 tags, four levels deep.
LECTURES = [f"Year{n // 900}::Subject{n // 90}::Topic{n // 9}::Lecture{n}" for n in range(4500)]
_TIMED = """async ([action, isDone]) => {
  const start = performance.now();
  action();
  do await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))); while (!isDone());
  return performance.now() - start;
}"""


def write_deck(path: Path) -> None:
    chance = random.Random(0)
    rows = (
        f"Question {n}\tAnswer {n}\t{' '.join(chance.sample(LECTURES, TAGS_ON_A_NOTE))}\n"
        for n in range(CARDS)
    )
    path.write_text("#separator:tab\n#tags column:3\n" + "".join(rows))


def _timed(page: Page, action: str, is_done: str = "true") -> float:
    helpers = "const $ = (selector) => document.querySelector(selector);"
    return float(
        page.evaluate(f"() => {{ {helpers} return ({_TIMED})([() => {{ {action} }}, () => {is_done}]); }}")
    )


def _round(page: Page, lecture: int) -> dict[str, float]:
    page.evaluate("localStorage.clear()")
    page.goto("/browse/", wait_until="commit")
    opened = "() => document.querySelector('body:has(#rows tr) #tree div') && performance.now()"
    times = {"Open the page, with list and tree": float(page.wait_for_function(opened).json_value())}
    typing = "$('#tree-filter').value = '{}'; $('#tree-filter').dispatchEvent(new Event('input'))"
    steps = {
        "Open a branch": ("$('[aria-label^=Year1] .branch').click()", "$('[aria-label^=Subject10]')"),
        "Filter, with 4,500 matches": (typing.format("lecture"), "$('.match')"),
        "Filter, with one match": (typing.format(f"lecture{lecture}"), "$('.match')"),
        "Show a tag's cards": ("$('.match').click()", "!$('#summary').textContent.includes('30,000')"),
        "Unsuspend them": ("$('#unsuspend').click()", "$('#toast').textContent.includes('Unsuspended')"),
        "Then update the tree's counts": ("", "!$('.match .count').textContent.includes('/')"),
        "Open a card in the editor": ("$('#rows button').click()", "$('#detail[open] .rich')"),
    }
    return times | {name: _timed(page, *step) for name, step in steps.items()}


def main() -> None:
    with TemporaryDirectory() as folder, Site(Path(folder), DATABASE_URL="", CELERY_BROKER_URL="") as site:
        site.command = [sys.executable, "-m", "srsweb"]
        site.start()
        learner = site.json("adduser", "ada")
        write_deck(deck := Path(folder, "Medicine.txt"))
        site.json("importfile", "ada", deck)
        job = site.api(learner["token"], "cards/bulk/", {"action": "suspend", "q": ""})
        site.finished(learner["token"], job["id"])
        times = defaultdict(list)
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=chromium_path()).new_page(base_url=site.url)
            page.goto(urlsplit(learner["login_url"]).path)
            page.get_by_role("button", name="Log in as").click()
            page.wait_for_url("/")
            for lecture in range(1000, 1000 + ROUNDS):
                for name, took_ms in _round(page, lecture).items():
                    times[name].append(took_ms)
    for name, each in times.items():
        print(f"{name:36} median {median(each):5.0f} ms, slowest {max(each):5.0f} ms")


if __name__ == "__main__":
    main()

"""Times an answer from the study page here and in another checkout: python -m benchmarks.study_page DIR

Both serve the same simulated collection and take turns. The time runs from sending the answer until
the page has its queue again, which takes a second request if the reply does not carry the queue.
"""

import sys
from argparse import ArgumentParser
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from benchmarks.collection.learner import Learner
from benchmarks.collection.timing import in_turns, p95, seconds
from benchmarks.generator import cached_package
from tests.support.site import Site, wait_for

# The page loads 60 cards, and then checks only the first 3 after each of the next 20 answers.
PAGE_LIMITS = [*[3] * 20, 60]
_ANSWERS = 6 * len(PAGE_LIMITS)


class StudyPage:
    """Makes the requests of `static/js/study/queue.js`."""

    def __init__(self, learner: Learner) -> None:
        learner.resume()
        learner.allow_reviews(9999)
        self._learner, self._limits, self._answered = learner, cycle(PAGE_LIMITS), 0
        queue = learner.api(f"study/next/?limit={max(PAGE_LIMITS)}")
        self._cards: list[Any] = [queue["card"], *queue["upcoming"]]
        self.first_request_times: list[float] = []

    def answer(self) -> float:
        card, self._answered = self._cards.pop(0), self._answered + 1
        limit, have = next(self._limits), ",".join(each["content_stamp"] for each in self._cards)
        data = {"rating": 3 if self._answered % 10 else 1, "key": str(uuid4()), "duration_ms": 5000}
        data |= {"version": card["version"], "offer": card["offer"]}
        data |= {"limit": limit, "have": have, "with_card": False}
        reply: dict[str, Any] = {}
        took_s = seconds(lambda: reply.update(self._learner.api(f"cards/{card['id']}/answer/", data)))
        self.first_request_times.append(took_s)
        if "upcoming" not in reply:
            took_s += seconds(
                lambda: reply.update(self._learner.api(f"study/next/?limit={limit}&have={have}"))
            )
        fresh = [reply["next"], *reply["upcoming"]]
        ids = {each["id"] for each in fresh}
        self._cards = fresh + [each for each in self._cards[limit:] if each["id"] not in ids]
        return took_s


def _serve(stack: ExitStack, checkout: Path, package: Path) -> Learner:
    folder = Path(stack.enter_context(TemporaryDirectory()))
    site = Site(folder, DATABASE_URL="", CELERY_BROKER_URL="", PYTHONPATH=str(checkout.resolve()))
    site.command = [sys.executable, "-m", "srsweb"]
    learner = Learner(stack.enter_context(site).start(), "learner")
    learner.api("model/", {"fits_nightly": False}, "PATCH")
    site.json("importfile", learner.name, package)
    learner.use_cookies()
    return learner


def _fit(learner: Learner) -> None:
    learner.resume()
    learner.api("model/", {"pinned": "context"}, "PATCH")  # This model costs the most for each answer.
    assert wait_for(lambda: learner.finished_job("optimize"), 1800)["result"]["model"] == "context"


def _print_row(model: str, ours: Learner, theirs: Learner) -> None:
    pages = StudyPage(ours), StudyPage(theirs)
    our_times, their_times = in_turns(_ANSWERS, *(page.answer for page in pages))
    cells = [
        f"{1000 * figure(our_times):.1f} / {1000 * figure(their_times):.1f} ms "
        f"({figure(our_times) / figure(their_times):.2f})"
        for figure in (median, mean, p95)
    ]
    print(model, *cells, f"{1000 * median(pages[1].first_request_times):.1f} ms", sep=" | ", flush=True)


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.study_page", description=__doc__)
    parser.add_argument("checkout", type=Path, help="A folder with the source of the other version.")
    parser.add_argument("--cards", type=int, default=100_000)
    parser.add_argument("--cache", type=Path, help="A folder that keeps the generated package.")
    options = parser.parse_args()
    with ExitStack() as stack:
        package = cached_package(
            options.cache or Path(stack.enter_context(TemporaryDirectory())), options.cards
        )
        learners = [_serve(stack, each, package) for each in (Path(__file__).parents[1], options.checkout)]
        print("Model | Median, here / there | Mean | p95 | There, the first request alone")
        _print_row("default", *learners)
        for learner in learners:
            _fit(learner)
        _print_row("context", *learners)


if __name__ == "__main__":
    main()

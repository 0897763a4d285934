"""Measures the targets of docs/speed.md. Each public function yields the table rows of one target."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from urllib.parse import quote

from anki.collection import Collection, ImportAnkiPackageOptions, ImportAnkiPackageRequest, ImportCsvRequest

from benchmarks.collection.importing import import_package
from benchmarks.collection.learner import DAILY_LIMIT, Learner, Refused
from benchmarks.collection.paint_latency import DELAY_MS, paint_times
from benchmarks.collection.table import Row, format_seconds, ratio_row
from benchmarks.collection.timing import Timed, in_turns, p95, seconds
from benchmarks.generator import DECKS, KANJI, LECTURES, RARE_WORD, TOP_DECK, WORD
from benchmarks.versions import megabytes_of
from tests.support.site import Site

_ANSWERS = 80  # The smaller collection has enough due cards for three runs with this many answers.
_PAUSE_S = 0.25
_MANY_DECKS = 300
_SEARCHES = {
    "a common word": WORD,
    "a rare word": RARE_WORD,
    "part of a word": WORD[1:],
    "two kanji": KANJI,
    "a tag": "tag:course::lecture7",
}


def importing(learner: Learner, anki: Collection, package: Path) -> Iterator[Row]:
    options = ImportAnkiPackageOptions(with_scheduling=True, with_deck_configs=True)
    request = ImportAnkiPackageRequest(package_path=str(package), options=options)
    peer_s = seconds(lambda: anki.import_anki_package(request))
    ours_s, peak_bytes = import_package(learner.site, learner.name, package)
    yield ratio_row(3, "Import", ours_s, "Anki", peer_s)
    yield Row("Import, peak memory", f"{peak_bytes / 1e6:,.0f} MB", "", "", "< 1 GB", peak_bytes < 1e9)


def importing_words(site: Site, anki: Collection, words: Path) -> Iterator[Row]:
    def into_anki() -> None:
        anki.import_csv(ImportCsvRequest(path=str(words), metadata=anki.get_csv_metadata(str(words), None)))

    site.json("adduser", "learner")
    yield ratio_row(
        3, "Import of a word list", import_package(site, "learner", words)[0], "Anki", seconds(into_anki)
    )


def answering(state: str, large: Learner, small: Learner, bare: Learner, limit: int) -> Iterator[Row]:
    for learner in (large, small, bare):
        learner.resume()
    for learner in (large, small):
        learner.allow_reviews(limit)
    ours, small_times, bare_times = in_turns(
        _ANSWERS, large.answer, small.answer, lambda: seconds(lambda: bare.api("bare/", {}))
    )
    yield ratio_row(1.5, f"Answer, {state}, median", median(ours), "a tenth", median(small_times))
    yield ratio_row(1.5, f"Answer, {state}, p95", p95(ours), "a tenth", p95(small_times))
    yield ratio_row(4, f"Answer, {state}, median", median(ours), "bare", median(bare_times))


def searching(learner: Learner, anki: Collection) -> Iterator[Row]:
    for name, search in _SEARCHES.items():
        ours, theirs = partial(learner.api, f"cards/?q={quote(search)}"), partial(anki.find_cards, search)
        assert ours()["count"] == len(theirs()) > 0
        yield _compare_with_anki(1, f"Search for {name}", partial(seconds, ours), partial(seconds, theirs))


def dashboard(learner: Learner, anki: Collection) -> Iterator[Row]:
    def graphs_after_an_answer() -> float:
        anki.sched.answerCard(anki.sched.getCard(), 3)
        return seconds(lambda: anki._backend.graphs(search="", days=0))

    with learner.site.stopped():
        learner.resume()
    learner.log_in()
    first_s = seconds(lambda: learner.request("GET", "/dashboard/"))
    [peer_times] = in_turns(3, graphs_after_an_answer)
    yield ratio_row(2, "Dashboard, first visit after a start", first_s, "Anki", median(peer_times))


def today_with_many_decks(learner: Learner, anki: Collection) -> Iterator[Row]:
    """Give each lecture a subdeck, and add some empty ones. The learner must be logged in."""
    for number in range(_MANY_DECKS - DECKS - 1):
        name, search = (
            f"{TOP_DECK}::Subject {number % DECKS}::Lecture {number}",
            f"tag:course::lecture{number}",
        )
        ours, theirs = learner.api("decks/", {"name": name})["id"], anki.decks.id(name)
        if number < LECTURES:
            learner.api("cards/bulk/", {"action": "move", "q": search, "deck": ours})
            anki.set_deck(anki.find_cards(search), theirs)
    learner.site.shell("from analytics.tasks import store_all_sums; store_all_sums()")  # Beat does this too.
    yield _compare_with_anki(
        2,
        f"Today, with {_MANY_DECKS} decks",
        lambda: seconds(lambda: learner.request("GET", "/")),
        lambda: seconds(anki.sched.deck_due_tree),
    )


def listing_decks(learner: Learner, anki: Collection) -> Iterator[Row]:
    yield _compare_with_anki(
        2,
        "Deck list with counts",
        lambda: seconds(lambda: learner.api("decks/")),
        lambda: seconds(anki.sched.deck_due_tree),
    )


def paint_latency(learner: Learner) -> Iterator[Row]:
    times = paint_times(learner, 25)
    what = f"Grade key to paint, {DELAY_MS} ms delay, p95"
    yield Row(what, format_seconds(p95(times)), "", "", "< 100 ms", p95(times) < 0.1)


def answering_during_jobs(learner: Learner, other: Learner, package: Path) -> Iterator[Row]:
    learner.resume()
    idle_s = p95([each for each in _paced_answers(learner, 60) if each is not None])
    other.upload(package)
    peak_mb = 0.0
    for kind, name in (("import", "import"), ("optimize", "optimisation")):
        results: list[float | None] = []
        while not other.finished_job(kind):
            results += _paced_answers(learner, 2)
            peak_mb = max(peak_mb, megabytes_of(learner.site))
        busy_s, errors = p95([each for each in results if each is not None]), results.count(None)
        yield Row(
            f"Answer during another’s {name}, p95",
            f"{format_seconds(busy_s)}, {errors} errors in {len(results)}",
            f"idle {format_seconds(idle_s)}",
            f"{(busy_s - idle_s) * 1000:+.0f} ms",
            "≤ +100 ms, no errors",
            busy_s - idle_s <= 0.1 and not errors,
        )
        yield Row(
            f"Memory of the server, up to the end of that {name}",
            f"{peak_mb:.0f} MB",
            "",
            "",
            "≤ 600 MB",
            peak_mb <= 600,
        )


def _compare_with_anki(max_ratio: float, what: str, ours: Timed, theirs: Timed) -> Row:
    our_times, their_times = in_turns(21, ours, theirs)
    return ratio_row(max_ratio, what, median(our_times), "Anki", median(their_times))


def _paced_answers(learner: Learner, count: int) -> Iterator[float | None]:
    """Answer `count` cards with a pause before each. Yield each answer's seconds, or None if it failed."""
    learner.allow_reviews(DAILY_LIMIT)
    for _ in range(count):
        time.sleep(_PAUSE_S)
        try:
            yield learner.answer()
        except (Refused, OSError):
            learner.resume()
            yield None

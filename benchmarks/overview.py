"""Times Today and the dashboard's overview at a million reviews, beside Anki's statistics."""

from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median

from anki.collection import Collection, ImportAnkiPackageOptions, ImportAnkiPackageRequest

from benchmarks.collection.learner import Learner
from benchmarks.collection.table import HEADER, Row, ratio_row
from benchmarks.collection.timing import in_turns, seconds
from benchmarks.generator import TOP_DECK, cached_package
from tests.support.site import Site

_CARDS, _NAME = 100_000, "learner"
_PAGES = {"Today": "/", "Dashboard": "/dashboard/"}


def prepare(cache: Path) -> None:
    """Import the collection into Anki and into a site, and fit its model, unless `cache` has both already."""
    if (cache / "prepared").exists():
        return
    package, site = cached_package(cache, _CARDS), Site(cache)
    options = ImportAnkiPackageOptions(with_scheduling=True, with_deck_configs=True)
    with closing(Collection(str(cache / "peer.anki2"))) as anki:
        anki.import_anki_package(ImportAnkiPackageRequest(package_path=str(package), options=options))
    for command in (("adduser", _NAME), ("importfile", _NAME, package), ("optimize", _NAME)):
        site.json(*command)
    (cache / "prepared").touch()


def measure(cache: Path) -> Iterator[Row]:
    with closing(Collection(str(cache / "peer.anki2"))) as anki:
        anki.decks.select(anki.decks.id(TOP_DECK))
        for name, path in _PAGES.items():
            with Site(cache) as site:
                yield from _rows(name, path, Learner(site.start(), _NAME, is_new=False), anki)


def _rows(name: str, path: str, learner: Learner, anki: Collection) -> Iterator[Row]:
    def page() -> float:
        return seconds(lambda: learner.request("GET", path))

    def page_after_an_answer() -> float:
        learner.answer()
        return page()

    def statistics_after_an_answer() -> float:
        anki.sched.answerCard(anki.sched.getCard(), 3)
        return seconds(lambda: anki._backend.graphs(search="", days=0))

    learner.log_in()
    first_s = page()
    ours, theirs = map(median, in_turns(7, page_after_an_answer, statistics_after_an_answer))
    yield ratio_row(1, f"{name}, first visit after a start", first_s, "Anki", theirs)
    yield ratio_row(1, f"{name} after an answer", ours, "Anki", theirs)


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.overview", description=__doc__)
    parser.add_argument("cache", type=Path, help="A folder that keeps the collection between runs.")
    (cache := parser.parse_args().cache.resolve()).mkdir(exist_ok=True)
    prepare(cache)
    print(HEADER)
    for row in measure(cache):
        print(row, flush=True)


if __name__ == "__main__":
    main()

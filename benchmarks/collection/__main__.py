"""Measures every target of docs/speed.md in one run, and prints the table."""

import os
import platform
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from anki.buildinfo import version as anki_version
from anki.collection import Collection

from benchmarks.collection import rows
from benchmarks.collection.learner import DAILY_LIMIT, Learner
from benchmarks.collection.table import HEADER, Row
from benchmarks.generator import REVIEWS_PER_CARD, TOP_DECK, cached_package
from tests.support.site import fresh_site, wait_for

CARDS = 100_000
_NO_LIMIT = 9999


def measure(scratch: Path, cache: Path) -> Iterator[Row]:
    package, small_package = cached_package(cache, CARDS), cached_package(cache, CARDS // 10)
    with ExitStack() as stack:

        def on_own_site(name: str, *arguments: str) -> Learner:
            (folder := scratch / name).mkdir()
            site = stack.enter_context(fresh_site(folder))
            site.environment["PYTHONPATH"] = str(Path(__file__).parents[2])
            # Bytecode is cached as in a real installation, so commands do not recompile their modules at each
            # start.
            site.environment |= {
                "PYTHONDONTWRITEBYTECODE": "",
                "PYTHONPYCACHEPREFIX": str(cache / "bytecode"),
            }
            return Learner(site.start(*arguments), name)

        large, small = on_own_site("large"), on_own_site("small")
        bare = on_own_site("bare", "--settings", "benchmarks.collection.bare_settings")
        anki = stack.enter_context(closing(Collection(str(scratch / "peer.anki2"))))
        small.site.json("importfile", small.name, small_package)
        yield from rows.importing(large, anki, package)
        anki.decks.select(anki.decks.id(TOP_DECK))
        yield from rows.answering("default model", large, small, bare, DAILY_LIMIT)

        # The server optimises after this second import, so the remaining measurements can use a learner with
        # a fitted model.
        fitted = Learner(large.site, "fitted")
        yield from rows.answering_during_jobs(large, fitted, package)
        fit = fitted.finished_job("optimize")["result"]
        small.resume()
        # Models differ in speed, so both learners must use the same one. Pinning a model also fits it.
        small.api("model/", {"pinned": fit["model"]}, "PATCH")
        small_fit = wait_for(lambda: small.finished_job("optimize"), 600)["result"]
        assert fit["adopted"], fit["reason"]
        assert small_fit["adopted"], small_fit["reason"]
        print(f"The fitted model is {fit['model']}.", file=sys.stderr)
        yield from rows.answering("fitted", fitted, small, bare, DAILY_LIMIT)
        yield from rows.answering("fitted, no daily limit", fitted, small, bare, _NO_LIMIT)
        for learner in (small, bare):
            learner.site.stop()

        fitted.allow_reviews(DAILY_LIMIT)
        yield from rows.searching(fitted, anki)
        yield from rows.listing_decks(fitted, anki)
        yield from rows.paint_latency(fitted)


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.collection", description=__doc__)
    parser.add_argument("--cache", type=Path, help="A folder that keeps the generated packages.")
    options = parser.parse_args()
    print(
        f"{CARDS:,} simulated cards and {CARDS * REVIEWS_PER_CARD:,} reviews; "
        f"{os.cpu_count()} cores, Python {platform.python_version()}, anki {anki_version}.\n\n{HEADER}"
    )
    with TemporaryDirectory() as scratch:
        for row in measure(Path(scratch), options.cache or Path(scratch)):
            print(row, flush=True)


if __name__ == "__main__":
    main()

"""Measures every target of docs/speed.md in one run, and prints the table."""

import os
import platform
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
from benchmarks.generator import REVIEWS_PER_CARD, TOP_DECK, cached_package, write_word_list
from benchmarks.versions import THIS_CHECKOUT, site_of
from tests.support.site import wait_for

CARDS = 100_000
_NO_LIMIT = 9999


def measure(scratch: Path, cache: Path, source: Path) -> Iterator[Row]:
    package, small_package = cached_package(cache, CARDS), cached_package(cache, CARDS // 10)
    with ExitStack() as stack:

        def on_own_site(name: str, *arguments: str) -> Learner:
            return Learner(stack.enter_context(site_of(source, scratch / name)).start(*arguments), name)

        with (
            site_of(source, scratch / "words") as site,
            closing(Collection(str(scratch / "words.anki2"))) as peer,
        ):
            yield from rows.importing_words(site, peer, write_word_list(scratch / "words.txt", CARDS))
        large, small = on_own_site("large"), on_own_site("small")
        bare = on_own_site("bare", "--settings", "benchmarks.collection.bare_settings")
        anki = stack.enter_context(closing(Collection(str(scratch / "peer.anki2"))))
        for learner in (large, small):  # A nightly fit would disturb the measurements.
            learner.api("model/", {"fits_nightly": False}, "PATCH")
        small.site.json("importfile", small.name, small_package)
        yield from rows.importing(large, anki, package)
        anki.decks.select(anki.decks.id(TOP_DECK))
        yield from rows.answering("default model", large, small, bare, DAILY_LIMIT)
        if source != THIS_CHECKOUT:
            yield from rows.searching(large, anki)
            yield from rows.dashboard(large, anki)
            return

        # The server optimises after this second import, so the remaining measurements can use a learner with
        # a fitted model.
        fitted = Learner(large.site, "fitted")
        fitted.api("model/", {"pinned": "context"}, "PATCH")  # This model takes the most work for an answer.
        wait_for(lambda: fitted.finished_job("optimize"))
        yield from rows.answering_during_jobs(large, fitted, package)
        small.resume()
        # Models differ in speed, so both learners must use the same one. Pinning a model also fits it.
        small.api("model/", {"pinned": "context"}, "PATCH")
        wait_for(lambda: small.finished_job("optimize"), 600)
        assert {each.api("model/")["model"] for each in (fitted, small)} == {"context"}
        yield from rows.answering("`context`", fitted, small, bare, DAILY_LIMIT)
        yield from rows.answering("`context`, no daily limit", fitted, small, bare, _NO_LIMIT)
        for learner in (small, bare):
            learner.site.stop()

        fitted.allow_reviews(DAILY_LIMIT)
        yield from rows.searching(fitted, anki)
        yield from rows.listing_decks(fitted, anki)
        yield from rows.paint_latency(fitted)
        yield from rows.dashboard(fitted, anki)
        yield from rows.today_with_many_decks(fitted, anki)


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.collection", description=__doc__)
    parser.add_argument("--cache", type=Path, help="A folder that keeps the generated packages.")
    parser.add_argument(
        "--source", type=Path, default=THIS_CHECKOUT, help="Measure the main rows of another version."
    )
    options = parser.parse_args()
    print(
        f"{CARDS:,} simulated cards and {CARDS * REVIEWS_PER_CARD:,} reviews; "
        f"{os.cpu_count()} cores, Python {platform.python_version()}, anki {anki_version}.\n\n{HEADER}"
    )
    with TemporaryDirectory() as scratch:
        for row in measure(Path(scratch), options.cache or Path(scratch), options.source):
            print(row, flush=True)


if __name__ == "__main__":
    main()

"""Shows what `core.writes.pacing` saves on SQLite: python -m benchmarks.pacing

A simulated collection is imported on a quiet site, and on one whose last-writer file always looks new.
Without that file, every import would have to run at the second pace.
"""

import os
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.collection.timing import in_turns, seconds
from benchmarks.generator import cached_package
from tests.support.site import fresh_site

_CARDS = 10_000


def import_seconds(package: Path, *, last_write_at: float) -> float:
    with TemporaryDirectory() as folder, fresh_site(Path(folder)) as site:
        site.json("adduser", "learner")
        (last_writer := site.folder / "data" / "last-writer").touch()
        os.utime(last_writer, (last_write_at, last_write_at))
        return seconds(lambda: site.json("importfile", "learner", package))


def main() -> None:
    with TemporaryDirectory() as scratch:
        package = cached_package(Path(scratch), _CARDS)
        quiet, busy = map(
            median,
            in_turns(
                3,
                lambda: import_seconds(package, last_write_at=0),
                lambda: import_seconds(package, last_write_at=time.time() + 3600),
            ),
        )
    print(
        f"{_CARDS:,} cards: {quiet:.1f} s with pacing, {busy:.1f} s without, a ratio of {quiet / busy:.2f}."
    )


if __name__ == "__main__":
    main()

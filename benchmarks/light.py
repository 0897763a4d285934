"""Measures an idle server, a small command and a whole fit, beside another version.

    python -m benchmarks.light SOURCE LOG

SOURCE is a folder with the source of the other version, and LOG a review log.
"""

import resource
import shutil
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.collection.timing import in_turns
from benchmarks.versions import THIS_CHECKOUT, megabytes_of, processes_of, site_of
from tests.support.site import Site, wait_for

_IDLE_S = 20
_FRAMEWORKS = "import celery.app, django.contrib.admin, rest_framework"


def cpu_seconds(run_child: Callable[[], object]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run_child()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def idle(site: Site) -> str:
    def used() -> float:
        return sum(sum(process.cpu_times()[:4]) for process in processes_of(site))

    token = site.json("adduser", "idle")["token"]
    with site.start():
        wait_for(lambda: not site.health()["missing"])
        site.api(token, "decks/")  # The web process imports its views at its first request.
        time.sleep(5)
        before = used()
        time.sleep(_IDLE_S)
        return f"{megabytes_of(site):.0f} MB, {(used() - before) / _IDLE_S:.1%} of a core"


def small_command(site: Site) -> str:
    names = (f"user{number}" for number in range(100))
    frameworks = [sys.executable, "-c", _FRAMEWORKS]
    ours, theirs = map(
        median,
        in_turns(
            5,
            lambda: cpu_seconds(lambda: site.json("adduser", next(names))),
            lambda: cpu_seconds(lambda: subprocess.run(frameworks, env=site.environment, check=True)),
        ),
    )
    return f"{ours:.2f} s ÷ {theirs:.2f} s = {ours / theirs:.1f}"


def first_fit(site: Site, log: Path) -> tuple[float, float]:
    """Return the CPU seconds and the held-out log loss. An earlier fit of a copy has compiled the code."""
    data, unfitted = site.folder / "data", site.folder / "unfitted"
    site.json("adduser", "fitted")
    site.json("importfile", "fitted", log)
    shutil.copytree(data, unfitted)
    site.json("optimize", "fitted")
    shutil.rmtree(data)
    unfitted.rename(data)
    result: dict[str, Any] = {}
    return cpu_seconds(lambda: result.update(site.json("optimize", "fitted"))), result["scores"]["log_loss"]


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.light", description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("log", type=Path)
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        sites = [site_of(THIS_CHECKOUT, Path(scratch, "here")), site_of(given.source, Path(scratch, "there"))]
        print("What | Here | There")
        print("Idle server", *map(idle, sites), sep=" | ", flush=True)
        print("CPU of adduser ÷ that of importing the frameworks", *map(small_command, sites), sep=" | ")
        fits = [first_fit(site, given.log.resolve()) for site in sites]
        print("First fit", *(f"{seconds:.1f} s, log loss {loss:.4f}" for seconds, loss in fits), sep=" | ")
        print(f"The ratio of the fits’ CPU times is {fits[0][0] / fits[1][0]:.2f}.")


if __name__ == "__main__":
    main()

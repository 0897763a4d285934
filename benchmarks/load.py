"""200 simulated learners who each answer every five seconds: python -m benchmarks.load

First on `srsweb serve`, then on gunicorn with prefork workers, beat, and a PostgreSQL and a Redis of its own.
"""

import argparse
import json
import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from itertools import repeat
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from uuid import uuid4

import psutil

from benchmarks.generator import write_package
from tests.support.deployment import Deployment
from tests.support.services import Postgres, Redis
from tests.support.site import Site, wait_for

CARDS = 100  # Each with ten reviews: enough to fit a model.
KINDS = ["serve", "gunicorn"]
_PARTS = {"postgres": "database", "redis": "broker", "celery": "workers", "srsweb.child": "workers"}


class Timing(NamedTuple):
    seconds: float
    is_acknowledged: bool


@contextmanager
def running(kind: str, folder: Path) -> Iterator[tuple[Site, list[int]]]:
    """The site, not yet started, and the processes that are not children of this one."""
    (folder := folder / kind).mkdir()
    with ExitStack() as stack:
        if kind == "gunicorn":
            database, broker = stack.enter_context(Postgres()), stack.enter_context(Redis())
            site = Deployment(folder, DATABASE_URL=database.url, CELERY_BROKER_URL=broker.url)
            others = [database.pid]
        else:
            site, others = Site(folder, DATABASE_URL="", CELERY_BROKER_URL=""), []
        stack.callback(site.stop)
        yield site, others


def in_shell(site: Site, code: str) -> str:
    site.environment["PYTHONPATH"] = str(Path(__file__).parents[1])
    done = site.run("shell", "-v0", "-c", f"from benchmarks.enrolling import *; {code}")
    assert done.returncode == 0, done.stderr
    return str(done.stdout)


def enrol(folder: Path, learners: int) -> dict[str, Any]:
    with running("enrolling", folder) as (site, _):
        package = write_package(folder / "simulated.apkg", CARDS)
        enrolled = json.loads(in_shell(site, f"enrol({str(package)!r}, {learners})"))
        return {"backup": site.json("backup", folder / "site.zip")["file"], **enrolled}


def study(url: str, token: str, times: list[float]) -> list[Timing]:
    """An answer is timed from when it was due to be sent, so a server that falls behind cannot hide it."""
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    chance, timings = random.Random(token), []

    def request(path: str, body: object = None) -> Any:
        connection = HTTPConnection(urlsplit(url).netloc, timeout=60)
        try:
            connection.request(
                "POST" if body else "GET", f"/api/v1/{path}", body and json.dumps(body), headers
            )
            reply = connection.getresponse()
            return json.load(reply) if reply.status == 200 else None
        except OSError:
            return None
        finally:
            connection.close()

    time.sleep(max(0.0, times[0] - time.monotonic()))
    card = request("study/next/")["card"]
    for due in times[1:]:
        time.sleep(max(0.0, due - time.monotonic()))
        answer = {
            "rating": chance.choices([1, 3], [1, 9])[0],
            "key": str(uuid4()),
            "version": card["version"],
        }
        reply = request(f"cards/{card['id']}/answer/", answer | {"offer": card["offer"], "duration_ms": 5000})
        timings.append(Timing(time.monotonic() - due, reply is not None))
        card = (reply or {}).get("next") or request("study/next/")["card"]
    return timings


def usage(others: list[int]) -> dict[str, tuple[float, float]]:
    """CPU seconds so far and megabytes of memory, for each part of the site."""
    roots = [psutil.Process(pid) for pid in others]
    parts: dict[str, tuple[float, float]] = {}
    for process in [*roots, *(child for root in (psutil.Process(), *roots) for child in root.children(True))]:
        try:
            command, cpu_s, memory = (
                " ".join(process.cmdline()),
                sum(process.cpu_times()[:4]),
                process.memory_full_info(),
            )
        except psutil.NoSuchProcess:
            continue
        part = next((part for word, part in _PARTS.items() if word in command), "web")
        parts[part] = (parts.get(part, (0, 0))[0] + cpu_s, parts.get(part, (0, 0))[1] + memory.pss / 2**20)
    return parts


def measure(kind: str, folder: Path, enrolled: dict[str, Any], every_s: float, rounds: int) -> None:
    with running(kind, folder) as (site, others):
        site.json("restore", enrolled["backup"])
        stored_bytes = int(in_shell(site, "print(database_bytes())"))
        site.start_all() if isinstance(site, Deployment) else site.start()
        wait_for(lambda: not site.health()["missing"])
        tokens, chance = enrolled["tokens"], random.Random(1)
        with ThreadPoolExecutor(8) as pool:  # Each process imports its code at its first requests.
            list(pool.map(lambda token: site.api(token, "study/next/"), tokens[:40]))
        began = time.monotonic() + 1
        starts = [began + chance.uniform(0, every_s) for _ in tokens]
        schedules = [[start + every_s * n for n in range(rounds + 1)] for start in starts]
        with ThreadPoolExecutor(len(tokens)) as pool:
            studying = pool.map(study, repeat(site.url), tokens, schedules)
            time.sleep(began + every_s - time.monotonic())
            before = usage(others)
            timings = [timing for each in studying for timing in each]
        took_s, after = time.monotonic() - began - every_s, usage(others)
        stored = (
            sum(site.api(token, "reviews/?page_size=1")["count"] for token in tokens) - enrolled["reviews"]
        )

    waits_ms, acknowledged = [1000 * t.seconds for t in timings], sum(t.is_acknowledged for t in timings)
    print(f"\n{kind}: {len(timings) / took_s:.1f} answers a second")
    print(f"{len(timings)} sent, {acknowledged} acknowledged, {stored} stored")
    p95_ms = quantiles(waits_ms, n=20, method="inclusive")[-1]
    print(f"median {median(waits_ms):.0f} ms, p95 {p95_ms:.0f} ms, worst {max(waits_ms):.0f} ms")
    for part, (cpu_s, megabytes) in sorted(after.items()):
        cpu_ms = 1000 * (cpu_s - before[part][0]) / len(timings)
        print(f"{part}: {cpu_ms:.1f} ms of CPU an answer, {megabytes:.0f} MB")
    print(f"{stored_bytes / enrolled['reviews']:.0f} bytes of database a review, with all else")


def main(kinds: list[str], learners: int, every_s: float, rounds: int) -> None:
    with TemporaryDirectory() as scratch:
        enrolled = enrol(Path(scratch), learners)
        print(
            f"{learners} learners on {enrolled['model']}, each with {enrolled['reviews'] // learners} reviews"
        )
        print(f"A fit takes {enrolled['fit_s']:.1f} s.")
        for kind in kinds:
            measure(kind, Path(scratch), enrolled, every_s, rounds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--learners", type=int, default=200)
    parser.add_argument("--every", type=float, default=5, dest="every_s", metavar="SECONDS")
    parser.add_argument("--rounds", type=int, default=18)
    main(**vars(parser.parse_args()))

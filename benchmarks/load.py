"""Simulated learners who each answer every five seconds: python -m benchmarks.load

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
from itertools import cycle, groupby, islice, repeat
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

CARDS = 100  # Each card has ten reviews, which is enough to fit a model.
KINDS = ["serve", "gunicorn"]
_HEADER = (
    "Learners | Model | Client | A second | Median | p95 | CPU, web + database | Sent, acknowledged, stored"
)
_PARTS = {"postgres": "database", "redis": "broker", "celery": "workers", "srsweb.child": "workers"}


class Load(NamedTuple):
    learners: int
    is_fitted: bool
    in_browser: bool = False  # The study page asks for several cards of the queue with each answer.

    def __str__(self) -> str:
        model, client = "context" if self.is_fitted else "default", "page" if self.in_browser else "API"
        return f"{self.learners} | {model} | {client}"


LOADS = [Load(200, False, in_browser=True), Load(200, True, in_browser=True)]
ARRIVING_S, EVERY_S, ROUNDS = 45, 5, 12
# The study page loads 60 cards, and then checks only the first 3 after each of the next 20 answers.
PAGE_LIMITS = [*[3] * 20, 60]


class Timing(NamedTuple):
    seconds: float
    is_acknowledged: bool


@contextmanager
def running(kind: str, folder: Path) -> Iterator[tuple[Site, list[int]]]:
    """Yield the site, not yet started, and the ids of its processes that are not children of this one."""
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
        tokens = json.loads(in_shell(site, f"enrol({str(package)!r}, {learners})"))
        return {"backup": site.json("backup", folder / "site.zip")["file"], "tokens": tokens}


def study(url: str, token: str, times: list[float], in_browser: bool) -> list[Timing]:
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
    first = request(f"study/next/?limit={max(PAGE_LIMITS) if in_browser else 1}")
    card, held = first["card"], {each["id"]: each["content_stamp"] for each in first["upcoming"]}
    limits = islice(cycle(PAGE_LIMITS), chance.randrange(len(PAGE_LIMITS)), None)
    for due in times[1:]:
        time.sleep(max(0.0, due - time.monotonic()))
        answer = {
            "rating": chance.choices([1, 3], [1, 9])[0],
            "key": str(uuid4()),
            "version": card["version"],
            "limit": next(limits) if in_browser else 1,
            "with_card": not in_browser,
            "have": ",".join(held.values()),
        }
        reply = request(f"cards/{card['id']}/answer/", answer | {"offer": card["offer"], "duration_ms": 5000})
        timings.append(Timing(time.monotonic() - due, reply is not None))
        held |= {each["id"]: each["content_stamp"] for each in (reply or {}).get("upcoming", [])}
        held.pop(card["id"], None)
        card = (reply or {}).get("next") or request("study/next/")["card"]
    return timings


def usage(others: list[int]) -> dict[str, tuple[float, float]]:
    """Return the CPU seconds used so far and the megabytes of memory, for each part of the site."""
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


def measure(site: Site, others: list[int], tokens: list[str], load: Load) -> str:
    def stored() -> int:
        return sum(site.api(token, "reviews/?page_size=1")["count"] for token in tokens)

    with ThreadPoolExecutor(8) as pool:  # Each process imports its code at its first requests.
        list(pool.map(lambda token: site.api(token, "study/next/"), tokens[:40]))
    stored_before, chance, began = stored(), random.Random(1), time.monotonic() + 1 + ARRIVING_S
    starts = [began + chance.uniform(0, EVERY_S) for _ in tokens]
    # Opening the study page takes longer than an answer, so the learners arrive over `ARRIVING_S`.
    schedules = [
        [began + chance.uniform(-ARRIVING_S, 0), *(start + EVERY_S * n for n in range(1, ROUNDS + 1))]
        for start in starts
    ]
    with ThreadPoolExecutor(len(tokens)) as pool:
        studying = pool.map(study, repeat(site.url), tokens, schedules, repeat(load.in_browser))
        time.sleep(began + EVERY_S - time.monotonic())
        before = usage(others)
        timings = [timing for each in studying for timing in each]
    took_s, after = time.monotonic() - began - EVERY_S, usage(others)

    waits_ms, acknowledged = [1000 * t.seconds for t in timings], sum(t.is_acknowledged for t in timings)
    cpu_ms = {part: 1000 * (after[part][0] - before[part][0]) / len(timings) for part in after}
    return " | ".join(
        [
            f"{len(timings) / took_s:.1f}",
            f"{median(waits_ms):,.0f} ms",
            f"{quantiles(waits_ms, n=20, method='inclusive')[-1]:,.0f} ms",
            f"{cpu_ms['web']:.0f} + {cpu_ms.get('database', 0):.0f} ms",
            f"{len(timings)}, {acknowledged}, {stored() - stored_before}",
        ]
    )


def try_loads(kind: str, folder: Path, enrolled: dict[str, Any]) -> None:
    with running(kind, folder) as (site, others):
        site.json("restore", enrolled["backup"])
        site.start_all() if isinstance(site, Deployment) else site.start()
        wait_for(lambda: not site.health()["missing"])
        print(f"\n{kind}\n{_HEADER}")
        for is_fitted, loads in groupby(LOADS, lambda load: load.is_fitted):
            if is_fitted:
                in_shell(site, "fit_everyone()")
            for load in loads:
                print(
                    f"{load} | {measure(site, others, enrolled['tokens'][: load.learners], load)}", flush=True
                )
        print(", ".join(f"{part} {megabytes:.0f} MB" for part, (_, megabytes) in usage(others).items()))
        print(in_shell(site, "print(bytes_per_review(), 'bytes a review')"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    kinds = parser.parse_args().kinds
    with TemporaryDirectory() as scratch:
        enrolled = enrol(Path(scratch), max(load.learners for load in LOADS))
        for kind in kinds:
            try_loads(kind, Path(scratch), enrolled)


if __name__ == "__main__":
    main()

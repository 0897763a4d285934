"""Times one learner's answers while another does the heaviest things allowed: python -m benchmarks.neighbour

The site is `srsweb serve` on SQLite, where all learners share one web process and one write lock.
"""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote
from uuid import uuid4

from benchmarks.collection.timing import p95
from tests.support.files import write_table
from tests.support.site import Site, fresh_site, wait_for

_NOTES = 100_000
_EVERY_S = 0.25
_AT_LEAST_S = 20  # Work that ends sooner is repeated, so that there are enough answers for a p95.
_TARGET_MS = 250
_Work = Callable[[], object]


class Student:
    def __init__(self, site: Site) -> None:
        self._site, self._token = site, site.json("adduser", "student")["token"]
        site.json("importfile", "student", write_table(site.folder / "own.csv", 5000))
        deck = site.api(self._token, "decks/")["results"][0]
        site.api(self._token, f"decks/{deck['id']}/", {"new_per_day": 9999, "reviews_per_day": 9999}, "PATCH")

    def answer_during(self, work: _Work) -> tuple[list[float], int, float]:
        """Return the seconds of each answer, the number of errors, and how long the work took once."""
        times, errors, began = [], 0, time.monotonic()

        def repeat() -> float:
            work()
            took_s = time.monotonic() - began
            while time.monotonic() - began < _AT_LEAST_S:
                work()
            return took_s

        card = self._site.api(self._token, "study/next/")["card"]
        with ThreadPoolExecutor(1) as pool:
            working = pool.submit(repeat)
            while not working.done():
                answer = {"rating": 4, "key": str(uuid4()), "version": card["version"], "duration_ms": 3000}
                sent = time.monotonic()
                try:
                    card = self._site.api(self._token, f"cards/{card['id']}/answer/", answer)["next"]
                except OSError:
                    errors += 1
                times.append(time.monotonic() - sent)
                time.sleep(max(0.0, _EVERY_S - times[-1]))
            return times, errors, working.result()


def heavy_work(site: Site) -> Iterator[tuple[str, _Work]]:
    token = site.json("adduser", "heavy")["token"]

    def api(path: str, data: Any = None, method: str | None = None) -> Any:
        return site.api(token, path, data, method)

    def finish(job_id: int) -> Any:
        while not (job := api(f"jobs/{job_id}/"))["finished_at"]:
            time.sleep(1)
        assert job["status"] == "done", job
        return job["result"]

    def note(deck: str, note_type: str, fields: dict[str, str]) -> Any:
        deck_id = api("decks/", {"name": deck})["id"]
        return api("notes/", {"deck": deck_id, "note_type": note_type, "fields": fields}) | {"deck": deck_id}

    edited = note("Long", "Basic", {"Front": "short", "Back": "long text " * 20_000})

    def edit() -> None:
        for _ in range(40):
            api(f"notes/{edited['id']}/", {"fields": {"Front": uuid4().hex}}, "PATCH")

    yield "40 edits of a 200 kB note", edit

    note("Searched", "Basic", {"Front": "searched", "Back": "a" * 2_000_000})
    terms = quote(" or ".join("a" * 400 + chr(ord("b") + n) for n in range(20)))

    def search(_: int) -> None:
        with suppress(HTTPError):  # A search may be refused, or stopped at its deadline.
            api(f"cards/?q={terms}")

    def search_six_times() -> None:
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(search, range(6)))

    yield "Six searches at once, of 20 long terms over a 2 MB note", search_six_times

    text = " ".join(f"{{{{c{n}::word}}}} " + "text " * 1955 for n in range(1, 501))
    cloze = note("Huge", "Cloze", {"Text": text})
    yield (
        "Studying a 4.9 MB note with 500 deletions",
        lambda: api(f"study/next/?limit=60&deck={cloze['deck']}"),
    )

    table = write_table(site.folder / "Many.csv", _NOTES)
    yield f"Importing {_NOTES:,} rows", lambda: finish(site.upload(token, table))

    def add_a_field() -> None:
        path = f"note-types/{edited['note_type_id']}/"
        fields = [{"ord": n, "name": each["name"]} for n, each in enumerate(api(path)["fields"])]
        finish(api(path, {"fields": [*fields, {"name": uuid4().hex}]}, "PATCH")["id"])

    yield f"Adding a field to {_NOTES:,} notes", add_a_field

    def delete_and_undo() -> None:
        change = finish(api("cards/bulk/", {"action": "delete", "q": "deck:Many"})["id"])["change"]
        finish(api(f"changes/{change}/undo/", {})["id"])

    yield f"Deleting {_NOTES:,} notes, and undoing that", delete_and_undo


def main() -> None:
    with TemporaryDirectory() as folder, fresh_site(Path(folder)) as site:
        site.start()
        student = Student(site)
        wait_for(lambda: not site.health()["missing"])
        student.answer_during(lambda: time.sleep(1))  # The server imports its code at the first answers.
        idle_ms = 1000 * p95(student.answer_during(lambda: time.sleep(1))[0])
        print(
            f"Idle, p95: {idle_ms:.0f} ms\nAnother learner is | Takes | Answers | Errors | p95 | Above idle |"
        )
        for name, work in heavy_work(site):
            times, errors, took_s = student.answer_during(work)
            busy_ms = 1000 * p95(times)
            verdict = "met" if not errors and busy_ms - idle_ms <= _TARGET_MS else "**missed**"
            cells = [
                name,
                f"{took_s:.1f} s",
                len(times),
                errors,
                f"{busy_ms:.0f} ms",
                f"{busy_ms - idle_ms:+.0f} ms",
            ]
            print(*cells, verdict, sep=" | ", flush=True)


if __name__ == "__main__":
    main()

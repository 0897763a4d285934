"""Measures sync at 100,000 cards and a million reviews, beside Anki's own server in the same run."""

import os
import platform
import random
import statistics
import time
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from anki.buildinfo import version as anki_version

from benchmarks.generator import REVIEWS_PER_CARD, cached_package
from tests.support.anki_device import AnkiDevice, reference_server
from tests.support.site import Site, fresh_site, wait_for

NAME, PASSWORD, REPEATS, ANSWERS = "learner", "benchmark", 7, 100


def seconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def print_row(label: str, ours: float, ankis: float, *, has_target: bool = False) -> None:
    verdict = ("met" if ours <= max(3 * ankis, ankis + 0.3) else "**missed**") if has_target else ""
    print(f"| {label} | {ours:.3f} s | {ankis:.3f} s | {ours / ankis:.1f} | {verdict} |", flush=True)


def measure(site: Site, reference_url: str, package: Path) -> None:
    token, folder = site.add_user(NAME, "--timezone", "UTC")["token"], site.folder
    site.api(token, "model/", {"fits_nightly": False}, "PATCH")
    logins = [(f"{site.url}/", NAME, token), (reference_url, NAME, PASSWORD)]
    devices = [AnkiDevice(folder / f"first-{n}", *login, package) for n, login in enumerate(logins)]

    def is_idle() -> bool:
        time.sleep(0.2)
        jobs = site.api(token, "jobs/")["results"]
        return not site.api(token, "sync/")["busy"] and all(job["finished_at"] for job in jobs)

    def compare(label: str, prepare: Callable[[AnkiDevice, int], object]) -> None:
        times: list[list[float]] = [[], []]
        for repeat in range(REPEATS):
            for device, own in zip(devices, times, strict=True):
                prepare(device, repeat)
                own.append(seconds(device.sync))
                wait_for(is_idle, 600)
        print_row(label, *map(statistics.median, times), has_target=True)

    def answer_on_device(device: AnkiDevice, repeat: int) -> None:
        for card_id in random.Random(repeat).sample(device.col.db.list("select id from cards"), ANSWERS):
            device.answer(card_id)

    for device in devices:
        device.col.set_config("fsrs", True)
    ankis_upload = seconds(devices[1].upload)
    print_row("First upload, until it is answered", seconds(devices[0].upload), ankis_upload)
    print(
        f"| The bridge's work after it | {seconds(lambda: wait_for(is_idle, 3600)):.0f} s | | | |", flush=True
    )
    devices[0].sync()
    compare("A sync with nothing to do", lambda *_: None)
    compare(f"A sync that sends {ANSWERS} answers", answer_on_device)

    others = [AnkiDevice(folder / f"second-{n}", *login) for n, login in enumerate(logins)]
    print_row("Full download", *(seconds(device.download) for device in others))

    def answer_elsewhere(device: AnkiDevice, repeat: int) -> None:
        """Anki's server has no pages, so there another device gives the answers."""
        if device is devices[1]:
            answer_on_device(others[1], REPEATS + repeat)
            others[1].sync()
            return
        for card in site.api(token, f"cards/?page_size={ANSWERS}&page={repeat + 1}")["results"]:
            answer = {"rating": 3, "key": str(uuid4()), "version": card["version"]}
            site.api(token, f"cards/{card['id']}/answer/", answer)

    compare(f"A sync that gets {ANSWERS} answers from the site", answer_elsewhere)


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.sync", description=__doc__)
    parser.add_argument("--cache", type=Path, help="A folder that keeps the generated package.")
    parser.add_argument("--cards", type=int, default=100_000)
    options = parser.parse_args()
    print(
        f"{options.cards:,} simulated cards and {options.cards * REVIEWS_PER_CARD:,} reviews; "
        f"{os.cpu_count()} cores, Python {platform.python_version()}, anki {anki_version}.\n\n"
        "| What | srsweb | Anki's server | Ratio | Target |\n|---|--:|--:|--:|---|"
    )
    with TemporaryDirectory() as scratch, fresh_site(folder := Path(scratch)) as site:
        package = cached_package(options.cache or folder, options.cards)
        with reference_server(folder / "reference", NAME, PASSWORD) as reference_url:
            measure(site.start(), reference_url, package)


if __name__ == "__main__":
    main()

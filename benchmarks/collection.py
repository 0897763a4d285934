"""Import, search and bulk actions beside the `anki` library: python -m benchmarks.collection [CARDS]

Ours go through a real `srsweb serve` over HTTP. Anki's are calls in this process.
"""

import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from uuid import uuid4

from anki.collection import Collection, ImportAnkiPackageOptions, ImportAnkiPackageRequest

from benchmarks.generator import write_package
from tests.support.site import fresh_site


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return median(times)


def compare(name: str, ours: Callable[[], object], theirs: Callable[[], object], repeats: int = 1) -> None:
    our_s, their_s = seconds(ours, repeats), seconds(theirs, repeats)
    print(f"| {name} | {our_s:.3f} | {their_s:.3f} | {our_s / their_s:.1f} |", flush=True)


def main(folder: Path, cards: int) -> None:
    package, anki = write_package(folder / "simulated.apkg", cards), Collection(str(folder / "peer.anki2"))
    options = ImportAnkiPackageOptions(with_scheduling=True, with_deck_configs=True)
    with fresh_site(folder) as site:
        token = site.json("adduser", "learner")["token"]

        def act(action: str, search: str) -> object:
            return site.api(
                token, "cards/bulk/", {"action": action, "q": search, "days": "1-9", "tags": ["x"]}
            )

        def answer() -> None:
            card = site.api(token, "study/next/")["card"]
            site.api(
                token,
                f"cards/{card['id']}/answer/",
                {"rating": 3, "key": str(uuid4()), "version": card["version"]},
            )

        print(f"| {cards:,} cards | srsweb (s) | Anki (s) | Ratio |\n|---|--:|--:|--:|")
        compare(
            "Import",
            lambda: site.json("importfile", "learner", package),
            lambda: anki.import_anki_package(
                ImportAnkiPackageRequest(package_path=str(package), options=options)
            ),
        )
        peak_mb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        site.start()
        anki.decks.select(anki.decks.id("Medicine"))
        sched, find, lecture = anki.sched, anki.find_cards, "tag:course::lecture7"
        compare("Search for a word", lambda: site.api(token, "cards/?q=heart"), lambda: find("heart"), 5)
        compare(
            "Search by regex", lambda: site.api(token, "cards/?q=re:hear.$"), lambda: find("re:hear.$"), 3
        )
        compare("Deck list", lambda: site.api(token, "decks/"), sched.deck_due_tree, 5)
        compare("Next card and answer", answer, lambda: sched.answerCard(sched.getCard(), 3), 21)
        compare("Suspend all", lambda: act("suspend", ""), lambda: sched.suspend_cards(find("")))
        compare(
            "Unsuspend one tag",
            lambda: act("unsuspend", lecture),
            lambda: sched.unsuspend_cards(find(lecture)),
        )
        compare("Tag all", lambda: act("add_tags", ""), lambda: anki.tags.bulk_add(anki.find_notes(""), "x"))
        compare(
            "Set due date of all", lambda: act("set_due", ""), lambda: sched.set_due_date(find(""), "1-9")
        )
        print(f"\nThe import’s peak memory was {peak_mb:.0f} MB.")
    anki.close()


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 30_000)

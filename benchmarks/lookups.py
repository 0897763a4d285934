"""Times Yomitan's requests in a small and a large collection: python -m benchmarks.lookups

Both learners are simulated, and are on one real server. Their requests take turns.
"""

import tempfile
import time
from pathlib import Path
from statistics import median

import requests

from tests.support.site import fresh_site

SIZES = (1000, 100_000)
ROUNDS = 200


def requests_of(round: int) -> dict[str, tuple[str, dict]]:
    words = [f"word{(37 * round + offset) % SIZES[0]}" for offset in range(5)] + [f"new{n}" for n in range(5)]
    notes = [{"deckName": "Words", "modelName": "Basic", "fields": {"Front": word}} for word in words]
    return {
        "Check 10 words for duplicates": ("canAddNotesWithErrorDetail", {"notes": notes}),
        "Find a duplicate’s note": ("findNotes", {"query": f'"front:{words[0]}"'}),
        "Find it within a deck": ("findNotes", {"query": f'"deck:Words" "front:{words[0]}"'}),
        "Add a note": ("addNote", {"note": notes[0] | {"fields": {"Front": f"added{round}"}}}),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, fresh_site(Path(folder)) as site:
        keys = []
        for size in SIZES:
            keys.append(site.add_user(name := f"learner{size}")["token"])
            (words := Path(folder, "Words.csv")).write_text(
                "".join(f"word{n},meaning {n}\n" for n in range(size))
            )
            site.json("importfile", name, words, "--no-header")
        site.start()
        session, times = requests.Session(), {label: {key: [] for key in keys} for label in requests_of(0)}
        for round in range(ROUNDS):
            for label, (action, params) in requests_of(round).items():
                for key in keys:
                    began = time.perf_counter()
                    body = {"action": action, "version": 6, "key": key, "params": params}
                    reply = session.post(site.url, json=body).json()
                    times[label][key].append(time.perf_counter() - began)
                    assert reply["result"], reply
    print(f"| Request | {SIZES[0]:,} notes | {SIZES[1]:,} notes | Ratio |\n|---|--:|--:|--:|")
    for label, by_key in times.items():
        small, large = (1000 * median(each) for each in by_key.values())
        print(f"| {label} | {small:.1f} ms | {large:.1f} ms | {large / small:.2f} |")


if __name__ == "__main__":
    main()

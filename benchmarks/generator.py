"""Generates a simulated collection of cloze notes from a seed, using the `anki` library."""

import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from anki.collection import AddNoteRequest, Collection, ExportAnkiPackageOptions

CARDS_PER_NOTE, REVIEWS_PER_CARD, DECKS, LECTURES = 2, 10, 20, 200
TOP_DECK, WORD = "Medicine", "heart"  # One note in fifty contains WORD.
RARE_WORD, KANJI = "zygomatic", "心臓"  # One note in 10,000 has the first, and one in 500 the second.
_DAY_MS = 86_400_000


def cached_package(folder: Path, cards: int) -> Path:
    """Return the path of a package with `cards` cards, generating it if there is none from today.

    An older package is not reused, because more of its cards would be due.
    """
    path = folder / f"simulated-{cards}-{time.strftime('%Y-%m-%d')}.apkg"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder) as scratch:
            write_package(Path(scratch, path.name), cards).rename(path)
    return path


def write_word_list(path: Path, rows: int) -> Path:
    rng = random.Random(1)

    def word() -> str:
        return "".join(rng.choices("abcdefghilmnoprstu", k=rng.randint(4, 10)))

    path.write_text("".join(f"{word()}{number}\t{word()} {word()}\n" for number in range(rows)))
    return path


def write_package(path: Path, cards: int, seed: int = 1) -> Path:
    rng = random.Random(seed)
    words = ["".join(rng.choices("abcdefghilmnoprstu", k=rng.randint(4, 10))) for _ in range(20_000)]
    collection = Collection(str(path.with_suffix(".anki2")))
    cloze = collection.models.by_name("Cloze")
    decks = [collection.decks.id(f"{TOP_DECK}::Subject {number}") for number in range(DECKS)]
    requests = []
    for number in range(cards // CARDS_PER_NOTE):
        note, text = collection.new_note(cloze), rng.choices(words, k=16)
        for gap in range(CARDS_PER_NOTE):
            text[3 * gap + 2] = f"{{{{c{gap + 1}::{text[3 * gap + 2]}}}}}"
        note.fields = [
            " ".join(text) + f" {WORD}" * (number % 50 == 0),
            " ".join(rng.choices(words, k=20))
            + f" {RARE_WORD}" * (number % 10_000 == 0)
            + f" {KANJI}病" * (number % 500 == 0),
        ]
        note.tags = [f"course::lecture{number % LECTURES}", f"source::book{number % 7}"]
        requests.append(AddNoteRequest(note, decks[number % DECKS]))
    collection.add_notes(requests)
    collection.db.transact(lambda: _study(collection, rng))
    options = ExportAnkiPackageOptions(with_scheduling=True, with_deck_configs=True, with_media=True)
    collection.export_anki_package(out_path=str(path), options=options, limit=None)
    collection.close()
    return path


def _study(collection: Collection, rng: random.Random) -> None:
    now_ms, rows, schedules, taken = int(time.time() * 1000), [], [], set()
    for card_id in collection.db.list("select id from cards"):
        intervals = [max(1, round(rng.uniform(0.7, 1.3) * 1.6**step)) for step in range(REVIEWS_PER_CARD)]
        since_last = rng.randint(1, intervals[-1] + 1)
        at_ms, previous = now_ms - (sum(intervals[:-1]) + since_last) * _DAY_MS, 0
        for interval in intervals:
            while (row_id := at_ms - rng.randrange(8 * 3_600_000)) in taken:
                pass
            taken.add(row_id)
            rating = rng.choices([1, 2, 3, 4], [10, 8, 75, 7])[0]
            rows.append((row_id, card_id, rating, interval, previous, int(previous > 0)))
            at_ms, previous = at_ms + interval * _DAY_MS, interval
        schedules.append((previous - since_last, previous, REVIEWS_PER_CARD, card_id))
    collection.db.executemany("insert into revlog values (?, ?, -1, ?, ?, ?, 2500, 6000, ?)", rows)
    collection.db.executemany(
        "update cards set type = 2, queue = 2, factor = 2500, due = ?, ivl = ?, reps = ? where id = ?",
        schedules,
    )

"""Finds the learners in the given files and folders, and reads their histories."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from analytics.evaluation import parquet
from collection.formats.opening import is_anki_file, open_anki_file, read_tables
from collection.formats.options import ImportOptions
from collection.formats.records import BadFile, CardRecord, Source
from collection.formats.tables.review_log import find_log_layout, read_log
from core.basics.days import StudyCalendar
from core.basics.errors import UserError
from core.rendering import cloze
from core.rendering.players import SOUND
from core.text.plain import plain_line
from core.vocabulary import Phase, ReviewKind
from scheduling.memory.history import UNKNOWN, History

_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".anki2", ".anki21", ".apkg", ".colpkg", ".parquet")


@dataclass(frozen=True)
class LearnerFiles:
    name: str
    path: Path  # The path is a file, or a user's folder in the Parquet layout.
    # This is true if the user named the path, and false if it was found in a folder, which may also hold
    # unrelated files.
    was_named: bool

    @property
    def files(self) -> list[Path]:
        return parquet.files_of(self.path) if self.path.is_dir() else [self.path]


def find_learners(paths: Sequence[Path]) -> list[LearnerFiles]:
    found: dict[Path, LearnerFiles] = {}
    for path in paths:
        if not path.exists():
            raise UserError(f"There is no file or folder {path}.")
        if not (inside := list(_walk(path)) if path.is_dir() else [path]):
            raise UserError(f"{path} holds no review log, Anki file or Parquet file.")
        for each in inside:
            found.setdefault(each.resolve(), LearnerFiles(each.stem, each, was_named=each == path))
    return _with_unique_names(list(found.values()))


def _walk(folder: Path) -> Iterator[Path]:
    if parquet.is_user_folder(folder):
        yield folder
        return
    for path in [folder / "revlogs"] if (folder / "revlogs").is_dir() else sorted(folder.iterdir()):
        if path.name.startswith((".", "__MACOSX")):
            continue
        if path.is_dir():
            yield from _walk(path)
        elif path.suffix.lower() in _ENDINGS:
            yield path


def _with_unique_names(learners: list[LearnerFiles]) -> list[LearnerFiles]:
    """Return the learners with unique names.

    A repeated name is prefixed with the name of its folder, and numbered if it still repeats. Names often
    repeat because every Anki profile calls its file `collection`.
    """
    stems, taken, named = Counter(each.name for each in learners), Counter[str](), []
    for each in learners:
        name = each.name if stems[each.name] == 1 else f"{each.path.resolve().parent.name}-{each.name}"
        taken[name] += 1
        named.append(replace(each, name=name if taken[name] == 1 else f"{name}-{taken[name]}"))
    return named


def read_history(
    path: Path, calendar: StudyCalendar, *, three_button: bool | None = None, from_file: Sequence[str] = ()
) -> tuple[History, list[str]]:
    """Return the history in a file or Parquet folder, and the warnings from reading it.

    `from_file` names the fields of `calendar` that an Anki file's own values replace.
    """
    if path.is_dir() or path.suffix.lower() == ".parquet" or parquet.is_parquet(path):
        return parquet.read_history(path), []
    if is_anki_file(path):
        with open_anki_file(path, calendar) as source:
            calendar = replace(calendar, **{name: getattr(source.calendar, name) for name in from_file})
            presets = {deck.name: deck.preset_id for deck in source.decks}
            # The warnings for an Anki file concern options and media, which the benchmark does not use.
            texts: dict[int, str] = {}
            history = _history_of(_cards_of(source, texts), calendar, presets)
            text = np.array([texts.get(card, "") for card in history.card.tolist()], object)
            return replace(history, text=text), []
    if not (layout := find_log_layout(table := read_tables(path, ImportOptions())[0])):
        raise BadFile(
            "This is not a review log, which has the columns card_id, review_time and review_rating."
        )
    source = read_log(table, layout, calendar, three_button)
    return _history_of(source.histories, calendar, {}), source.warnings.lines()


def _cards_of(source: Source, texts: dict[int, str]) -> Iterator[CardRecord]:
    """Yield every card, and add the text of the studied ones to `texts`, under the card's id."""
    deck_ids: dict[str, int] = {}
    for note_id, note in enumerate(source.notes):
        if studied := [card.source_id for card in note.cards if card.reviews and card.source_id is not None]:
            texts.update(dict.fromkeys(studied, _text_of(note.fields)))
        for card in note.cards:
            card.source_note_id, card.source_deck_id = note_id, deck_ids.setdefault(card.deck, len(deck_ids))
            yield card
    yield from source.histories


def _text_of(fields: list[str]) -> str:
    """Return the fields as one line each, without HTML, sounds and the marks of cloze deletions."""
    lines = (plain_line(cloze.revealed(SOUND.sub(" ", field))) for field in fields)
    return "\n".join(filter(None, lines))


def _history_of(
    cards: Iterable[CardRecord], calendar: StudyCalendar, presets: Mapping[str, int | None]
) -> History:
    names = ("card", "note", "deck", "preset", "at_ms", "day", "rating", "phase", "duration_ms")
    rows = (
        (
            *(
                UNKNOWN if pk is None else pk
                for pk in (card.source_id, card.source_note_id, card.source_deck_id, presets.get(card.deck))
            ),
            review.at_ms,
            calendar.day_of(review.at_ms),
            review.rating,
            Phase.REVIEW if review.phase_before is None else review.phase_before,
            review.duration_ms,
        )
        for card in cards
        for review in card.reviews
        if review.kind == ReviewKind.ANSWER
    )
    table = np.fromiter(rows, np.dtype((np.int64, len(names))))
    return History.of(**dict(zip(names, table.T, strict=True)))

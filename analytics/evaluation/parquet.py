"""Reads the layout of the public anki-revlogs-10k data set.

Reviews are in `revlogs/user_id=N/*.parquet`. The folders `cards/` and `decks/` are next to `revlogs/`.
"""

from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from collection.formats.records import BadFile
from collection.formats.tables.review_log import FILTERED_STATE, check_rating_scale
from core.basics.days import DAY_MS
from core.basics.errors import UserError
from core.vocabulary import Phase
from scheduling.memory.history import UNKNOWN, History, Ints

_COLUMNS = ("card_id", "day_offset", "rating", "state", "duration", "elapsed_days", "elapsed_seconds")


def is_user_folder(folder: Path) -> bool:
    return folder.name.startswith("user_id=")


def is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def files_of(user_folder: Path) -> list[Path]:
    return _parts(user_folder) + _related_parts(user_folder, "cards") + _related_parts(user_folder, "decks")


def read_history(path: Path) -> History:
    """Read a history from one Parquet file or from a user's folder.

    The data set has no clock times. Its rows are in time order, and each gives the time since the card's
    previous review.
    """
    if not (parts := _parts(path) if path.is_dir() else [path]):
        raise BadFile("The folder holds no Parquet file.")
    card, day, rating, state, duration, elapsed_days, elapsed_s = _read(parts, _COLUMNS)
    if (np.diff(day) < 0).any():
        raise BadFile("The rows are not in time order: day_offset falls.")
    check_rating_scale("rating", set(np.unique(rating[(duration > 0) | (rating > 0)]).tolist()))
    state = np.where(state == FILTERED_STATE, Phase.REVIEW, state)
    is_review = (state == Phase.REVIEW) | (state == Phase.RELEARNING)
    history = History.of(
        card=card,
        at_ms=day * DAY_MS + np.arange(len(day)) - np.searchsorted(day, day),
        day=day,
        rating=rating,
        phase=np.where(is_review, state, np.where(elapsed_days < 0, Phase.NEW, Phase.LEARNING)),
        duration_ms=np.maximum(duration, 0),
        clock_ms=np.maximum(elapsed_s, 0) * 1000,
        **_entities(path, card),
    )
    history = replace(history, clock_ms=np.cumsum(history.clock_ms))
    return history.select((history.rating >= 1) & (history.rating <= 4))


def _entities(path: Path, card: Ints) -> dict[str, Ints]:
    note, deck = _looked_up(card, _related_parts(path, "cards"), ("card_id", "note_id", "deck_id"))
    [preset] = _looked_up(deck, _related_parts(path, "decks"), ("deck_id", "preset_id"))
    return {"note": note, "deck": deck, "preset": preset}


def _looked_up(keys: Ints, parts: Sequence[Path], columns: Sequence[str]) -> Ints:
    """Look up each of `keys` in the first of `columns`, and return the values of the other columns."""
    rows = np.transpose(_read(parts, columns)).tolist() if parts else []
    known, missing = {key: rest for key, *rest in rows}, [UNKNOWN] * (len(columns) - 1)
    return np.array([known.get(key, missing) for key in keys.tolist()]).reshape(-1, len(missing)).T


def _parts(folder: Path) -> list[Path]:
    # Sorting by length first puts part 2 before part 10.
    return sorted(folder.glob("*.parquet"), key=lambda path: (len(path.name), path.name))


def _related_parts(user_folder: Path, table: str) -> list[Path]:
    return _parts(user_folder.resolve().parent.parent / table / user_folder.name)


def _read(parts: Sequence[Path], columns: Sequence[str]) -> list[Ints]:
    if not find_spec("pyarrow"):
        raise UserError("Reading Parquet needs the `parquet` extra: pip install '.[parquet]' in a checkout.")
    import pyarrow
    import pyarrow.parquet

    try:
        table = pyarrow.concat_tables([pyarrow.parquet.ParquetFile(part).read() for part in parts])
        for name in columns:
            if name not in table.column_names:
                raise BadFile(f"The Parquet file has no column “{name}”.")
            if table[name].null_count:
                raise BadFile(f"The column “{name}” has empty cells.")
        return [table[name].cast(pyarrow.int64()).to_numpy() for name in columns]
    except pyarrow.ArrowException as error:
        raise BadFile(f"The Parquet file cannot be read: {str(error).splitlines()[0]}") from None

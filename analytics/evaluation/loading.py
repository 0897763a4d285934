"""Loads a learner's files into a history that is ready for scoring or pretraining."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from analytics.evaluation.content.embeddings import DEFAULT_EMBEDDING_MODEL
from analytics.evaluation.neural.weight_selection import folder_of_weights
from analytics.evaluation.protocol import TooLittleHistory, prepare_history
from analytics.evaluation.sources import LearnerFiles, read_history
from collection.formats.records import BadFile
from core.basics.days import StudyCalendar
from core.basics.errors import UserError
from scheduling.memory.history import History


@dataclass(frozen=True)
class Options:
    calendar: StudyCalendar
    outlier_filter: bool = True
    three_button: bool | None = None
    weights: tuple[str, ...] = ()  # These folders are tried before the built-in weights.
    from_file: tuple[str, ...] = ()  # An Anki file's own values replace these fields of `calendar`.
    embedding_model: str = DEFAULT_EMBEDDING_MODEL

    @property
    def weight_folders(self) -> dict[str, Path]:
        return {name: folder_of_weights(name) for name in self.weights}


NO_TEXT = "This file does not have the text of the notes. Only Anki files do."


def load_learner(learner: LearnerFiles, options: Options) -> tuple[History, list[str]] | str:
    """Return the learner's history and the file reader's warnings, or the reason for skipping the learner.

    Raise `UserError` if a file that the user named explicitly cannot be read.
    """
    try:
        history, warnings = read_history(
            learner.path, options.calendar, three_button=options.three_button, from_file=options.from_file
        )
        return prepare_history(history, outlier_filter=options.outlier_filter), warnings
    except TooLittleHistory as reason:
        return str(reason)
    except BadFile as error:
        if learner.was_named:
            raise UserError(f"{learner.path}: {error}") from None
        return str(error)


def digest(paths: Iterable[Path]) -> str:
    whole = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()[:32]

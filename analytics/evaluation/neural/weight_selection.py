"""Chooses the weights with which a learner is scored: the first that were not trained on them."""

from collections.abc import Mapping
from functools import cached_property
from itertools import takewhile
from pathlib import Path

import numpy as np

from analytics.evaluation.neural.marks import Marks, all_marks
from analytics.evaluation.neural.store import Weights, read_weights
from core.domain.errors import UserError
from scheduling.memory.history import History

# The last have seen nobody, so they are always left to fall back on.
OWN_FOLDERS = {
    "shipped": Path(__file__).parent / "weights",
    "simulated": Path(__file__).parent / "weights/simulated",
}


def folder_of_weights(name: str) -> Path:
    folder = OWN_FOLDERS.get(name, Path(name))
    if not any(folder.glob("*.npz")):
        raise UserError(f"{name} is not a folder with weights. `srsweb pretrain --out` makes one.")
    return folder


class WeightSelection:
    def __init__(self, history: History, folders: Mapping[str, Path] | None = None) -> None:
        """The folders go by the names that reports give them, and are tried before our own."""
        self._history, self._folders = history, {**(folders or {}), **OWN_FOLDERS}
        self._chosen: dict[str, tuple[str, Weights]] = {}

    def weights(self, model: str) -> Weights:
        return self._choice(model)[1]

    def source(self, model: str) -> str:
        return self._choice(model)[0]

    def passed_over(self, model: str) -> list[str]:
        """The given folders that were not used because their weights have seen this learner."""
        tried = takewhile(lambda name: name != self.source(model), self._paths(model))
        return [name for name in tried if name not in OWN_FOLDERS]

    def _paths(self, model: str) -> dict[str, Path]:
        paths = {name: folder / f"{model}.npz" for name, folder in self._folders.items()}
        return {name: path for name, path in paths.items() if path.exists()}

    def _choice(self, model: str) -> tuple[str, Weights]:
        if model not in self._chosen:
            found = ((name, read_weights(path, model)) for name, path in self._paths(model).items())
            self._chosen[model] = next(
                each for each in found if not np.isin(each[1].marks, self._marks).any()
            )
        return self._chosen[model]

    @cached_property
    def _marks(self) -> Marks:
        return all_marks(self._history)

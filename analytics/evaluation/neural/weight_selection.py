"""Selects the pretrained weights that score a learner: the first that were not trained on that learner."""

from collections.abc import Mapping
from functools import cached_property
from itertools import takewhile
from pathlib import Path

import numpy as np

from analytics.evaluation.neural.fingerprints import Fingerprints, all_fingerprints
from analytics.evaluation.neural.store import Weights, read_weights
from core.basics.errors import UserError
from scheduling.memory.history import History

# The "simulated" weights were trained on no real learner, so they can score anyone as a last resort.
BUILT_IN_FOLDERS = {
    "shipped": Path(__file__).parent / "weights",
    "simulated": Path(__file__).parent / "weights/simulated",
}


def folder_of_weights(name: str) -> Path:
    folder = BUILT_IN_FOLDERS.get(name, Path(name))
    if not any(folder.glob("*.npz")):
        raise UserError(f"{name} is not a folder with weights. `srsweb pretrain --out` makes one.")
    return folder


class WeightSelection:
    def __init__(self, history: History, folders: Mapping[str, Path] | None = None) -> None:
        """`folders` maps the names shown in reports to folders, which are tried before the built-in ones."""
        self._history, self._folders = history, {**(folders or {}), **BUILT_IN_FOLDERS}
        self._chosen: dict[str, tuple[str, Weights]] = {}

    def weights(self, model: str) -> Weights:
        return self._choice(model)[1]

    def source(self, model: str) -> str:
        return self._choice(model)[0]

    def skipped_folders(self, model: str) -> list[str]:
        """Return the given folders that were skipped because their weights were trained on this learner."""
        tried = takewhile(lambda name: name != self.source(model), self._paths(model))
        return [name for name in tried if name not in BUILT_IN_FOLDERS]

    def _paths(self, model: str) -> dict[str, Path]:
        paths = {name: folder / f"{model}.npz" for name, folder in self._folders.items()}
        return {name: path for name, path in paths.items() if path.exists()}

    def _choice(self, model: str) -> tuple[str, Weights]:
        if model not in self._chosen:
            found = ((name, read_weights(path, model)) for name, path in self._paths(model).items())
            self._chosen[model] = next(
                each for each in found if not np.isin(each[1].fingerprints, self._fingerprints).any()
            )
        return self._chosen[model]

    @cached_property
    def _fingerprints(self) -> Fingerprints:
        return all_fingerprints(self._history)

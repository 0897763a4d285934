"""Weights on disk: a NumPy archive of plain arrays, with a description in JSON. Nothing is pickled."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np

from analytics.evaluation.neural.marks import Marks
from core.domain.errors import UserError

FORMAT = 1


@dataclass(frozen=True, eq=False)
class Weights:
    model: str
    parameters: dict[str, Any]
    extras: dict[str, Any] = field(default_factory=dict)  # Input scales, and the optimiser's moments.
    size: str | None = None
    runs: list[dict[str, Any]] = field(default_factory=list)  # Each time that it was trained, and on what.
    marks: Marks = field(default_factory=lambda: np.zeros(0, np.uint64))

    @property
    def parameter_count(self) -> int:
        return sum(int(each.size) for each in self.parameters.values())

    def save(self, path: Path) -> None:
        about = {"format": FORMAT, "model": self.model, "size": self.size, "runs": self.runs}
        arrays = {f"parameters/{name}": each for name, each in self.parameters.items()}
        arrays |= {f"extras/{name}": each for name, each in self.extras.items()}
        write_arrays(path, about, arrays | {"marks": self.marks})


def read_weights(path: Path, model: str) -> Weights:
    about, arrays = read_arrays(path)
    if about.get("format") != FORMAT or "marks" not in arrays:
        raise UserError(f"{path} holds no weights that this version of srsweb can read.")
    if about["model"] != model:
        raise UserError(f"{path} holds weights of {about['model']}, not of {model}.")
    parameters, extras = (
        {name.removeprefix(group): each for name, each in arrays.items() if name.startswith(group)}
        for group in ("parameters/", "extras/")
    )
    return Weights(model, parameters, extras, about["size"], about["runs"], arrays["marks"])


def write_arrays(path: Path, about: Mapping[str, Any], arrays: Mapping[str, Any]) -> None:
    with (unfinished := path.with_suffix(".part")).open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, about=json.dumps(about), **arrays)
    unfinished.replace(path)


def read_arrays(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        return dict(json.loads(str(arrays.pop("about")))), arrays
    except (BadZipFile, ZlibError, KeyError, TypeError, ValueError):
        raise UserError(f"{path} is damaged, or was not written by `srsweb pretrain`.") from None

"""Reads and writes weight files.

A weight file is a NumPy archive of plain arrays with a description in JSON. Nothing in it is pickled.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np

from analytics.evaluation.neural.fingerprints import Fingerprints
from core.basics.errors import UserError

FORMAT = 1


@dataclass(frozen=True, eq=False)
class Weights:
    model: str
    parameters: dict[str, Any]
    # The extras are the scales of the inputs and the optimiser's moments.
    extras: dict[str, Any] = field(default_factory=dict)
    size: str | None = None
    # There is one entry for each training run, which says what data the run used.
    runs: list[dict[str, Any]] = field(default_factory=list)
    fingerprints: Fingerprints = field(default_factory=lambda: np.zeros(0, np.uint64))

    @property
    def parameter_count(self) -> int:
        return sum(int(each.size) for each in self.parameters.values())

    def save(self, path: Path) -> None:
        description = {"format": FORMAT, "model": self.model, "size": self.size, "runs": self.runs}
        arrays = {f"parameters/{name}": each for name, each in self.parameters.items()}
        arrays |= {f"extras/{name}": each for name, each in self.extras.items()}
        # The file format stores the fingerprints under the key "marks".
        write_arrays(path, description, arrays | {"marks": self.fingerprints})


def read_weights(path: Path, model: str) -> Weights:
    description, arrays = read_arrays(path)
    if description.get("format") != FORMAT or "marks" not in arrays:
        raise UserError(f"{path} holds no weights that this version of srsweb can read.")
    if description["model"] != model:
        raise UserError(f"{path} holds weights of {description['model']}, not of {model}.")
    parameters, extras = (
        {name.removeprefix(group): each for name, each in arrays.items() if name.startswith(group)}
        for group in ("parameters/", "extras/")
    )
    return Weights(model, parameters, extras, description["size"], description["runs"], arrays["marks"])


def write_arrays(path: Path, description: Mapping[str, Any], arrays: Mapping[str, Any]) -> None:
    with (unfinished := path.with_suffix(".part")).open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, about=json.dumps(description), **arrays)
    unfinished.replace(path)


def read_arrays(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        return dict(json.loads(str(arrays.pop("about")))), arrays
    except (BadZipFile, ZlibError, KeyError, TypeError, ValueError):
        raise UserError(f"{path} is damaged, or was not written by `srsweb pretrain`.") from None

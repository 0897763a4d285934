"""Turns texts into sentence embeddings. This needs the `content` extra."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from core.basics.errors import UserError

DEFAULT_EMBEDDING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
Vectors = NDArray[np.float32]


class Embedder:
    """A sentence-transformers model, named by its folder or its name on Hugging Face."""

    def __init__(self, name: str) -> None:
        if (name.startswith((".", "~")) or Path(name).is_absolute()) and not Path(name).is_dir():
            raise UserError(f"There is no folder {name}.")
        from sentence_transformers import SentenceTransformer  # Importing PyTorch takes several seconds.

        try:
            self._model = SentenceTransformer(name)
        except (OSError, ValueError) as error:
            raise UserError(
                f"Cannot load the embedding model “{name}”: {str(error).splitlines()[0]} "
                "--embedding-model can name another model, or a folder that holds one."
            ) from None
        self._known: dict[str, Vectors] = {}

    def vectors(self, texts: Sequence[str]) -> Vectors:
        """Return a row of length 1 for each text. Only the vectors of the latest learner are kept."""
        if missing := [text for text in texts if text not in self._known]:
            found = self._model.encode(missing, normalize_embeddings=True, show_progress_bar=False)
            kept = {text: self._known[text] for text in texts if text in self._known}
            self._known = kept | dict(zip(missing, np.asarray(found), strict=True))
        return np.array([self._known[text] for text in texts])


@cache
def embedder(name: str) -> Embedder:
    return Embedder(name)

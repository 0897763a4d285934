"""Extends the backtest with the pretrained weights that the neural models and `content` need."""

from collections.abc import Mapping
from pathlib import Path

from analytics.evaluation.content.embeddings import DEFAULT_EMBEDDING_MODEL
from analytics.evaluation.neural.weight_selection import WeightSelection
from scheduling.memory.backtest import Backtester
from scheduling.memory.history import History
from scheduling.memory.model import Training


class BenchmarkTraining(Training):
    """A `Training` that also says which pretrained weights and which embedding model to use."""

    def __init__(
        self,
        history: History,
        weight_selection: WeightSelection,
        earlier: Training | None = None,
        last_row: int | None = None,
        embedding_model: str = DEFAULT_EMBEDDING_MODEL,
    ) -> None:
        super().__init__(history, earlier, last_row)
        self.weight_selection, self.embedding_model = weight_selection, embedding_model


class BenchmarkBacktester(Backtester):
    """A `Backtester` that can run every model in the catalogue, including the neural ones."""

    def __init__(
        self,
        history: History,
        weight_folders: Mapping[str, Path] | None = None,
        embedding_model: str = DEFAULT_EMBEDDING_MODEL,
    ) -> None:
        # The selection looks at the whole history, so that all folds use the same pretrained weights
        # and no fold uses weights that were trained on a later part of this learner's history.
        self.weight_selection = WeightSelection(history, weight_folders)
        self._embedding_model = embedding_model
        super().__init__(history)

    def _new_training(self, earlier: Training | None, last_row: int) -> Training:
        return BenchmarkTraining(
            self.history, self.weight_selection, earlier, last_row, self._embedding_model
        )

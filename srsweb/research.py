"""The public interface for writing memory models and scoring them. docs/research.md explains it.

It needs no database, data folder or Django settings.
"""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from analytics.evaluation import scoring
from analytics.evaluation.backtest import BenchmarkBacktester
from analytics.evaluation.catalogue import chosen_models
from analytics.evaluation.content.embeddings import DEFAULT_EMBEDDING_MODEL
from analytics.evaluation.loading import NO_TEXT, Options, load_learner
from analytics.evaluation.own_models import check_definition, checked_predictions
from analytics.evaluation.sources import LearnerFiles
from core.basics.days import DEFAULT_ROLLOVER_HOUR, StudyCalendar
from core.basics.errors import UserError
from scheduling.memory.fitting import Recency, Weight
from scheduling.memory.history import History
from scheduling.memory.maths import Number, by_rating, clip, exp, log, maximum, minimum, sigmoid, where
from scheduling.memory.model import CardModel, Clock, Model
from srsweb.environment import machine_zone_name

__all__ = [
    "CardModel",
    "Clock",
    "History",
    "Model",
    "Number",
    "Recency",
    "Row",
    "Weight",
    "by_rating",
    "clip",
    "exp",
    "log",
    "maximum",
    "minimum",
    "score",
    "sigmoid",
    "where",
]


class Row(NamedTuple):
    """One model's scores on the `n` reviews that it predicted without having seen them."""

    model: str
    n: int
    log_loss: float
    rmse_bins: float
    auc: float | None


def score(
    path: str | PathLike[str],
    models: Iterable[str | type[Model]],
    *,
    timezone: str | None = None,
    rollover: int | None = None,
    outlier_filter: bool = True,
    embedding_model: str = DEFAULT_EMBEDDING_MODEL,
) -> list[Row]:
    """Score models on one learner's review log or Anki file, as `srsweb benchmark` does. The best is first.

    Each of `models` is a class of your own, or the name of a built-in model.
    """
    given = [models] if isinstance(models, str | type) else list(models)
    for kind in (classes := [each for each in given if not isinstance(each, str)]):
        check_definition(kind)
    own, names = {kind.name: kind for kind in classes}, [each for each in given if isinstance(each, str)]
    kinds = chosen_models(names, own)
    calendar = StudyCalendar(
        ZoneInfo(timezone or machine_zone_name() or "UTC"),
        DEFAULT_ROLLOVER_HOUR if rollover is None else rollover,
    )
    from_file = ("zone",) * (timezone is None) + ("rollover_hour",) * (rollover is None)
    learner = LearnerFiles(Path(path).stem, Path(path), was_named=True)
    if isinstance(
        loaded := load_learner(learner, Options(calendar, outlier_filter, from_file=from_file)), str
    ):
        raise UserError(f"{path}: {loaded}")
    backtester, rows = BenchmarkBacktester(loaded[0], embedding_model=embedding_model), []
    for name, kind in kinds.items():
        if kind.needs_text and not any(backtester.history.text):
            if name in (*names, *own):
                raise UserError(f"{path}: {NO_TEXT}")
            continue
        predicted = checked_predictions(backtester, kind) if name in own else backtester.predict(kind)
        found = scoring.score(backtester, kind, predicted)
        rows.append(Row(name, found["n"], found["log_loss"], found["rmse_bins"], found["auc"]))
    return sorted(rows, key=lambda row: row.log_loss)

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
from analytics.evaluation.catalogue import asks_for_text, chosen_models
from analytics.evaluation.content.embeddings import DEFAULT_EMBEDDING_MODEL
from analytics.evaluation.loading import NO_TEXT, Options, load_learner
from analytics.evaluation.own_models import check_definition, checked_backtest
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
    at_review_time: bool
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
    """Score models on one learner's review log or Anki file, as `srsweb benchmark` does.

    Each of `models` is a class of your own, or the name of a built-in model. The best comes first, except
    that models that predict at review time come after all others.
    """
    given = [models] if isinstance(models, str | type) else list(models)
    if not all(isinstance(each, str | type) for each in given):
        raise UserError("Give each model as a class or a name, such as HalfLife and not HalfLife().")
    if not Path(path).is_file():
        raise UserError(f"{path} is not a file. `score` reads one learner’s file.")
    if rollover is not None and not 0 <= rollover <= 23:
        raise UserError("The day must start at an hour from 0 to 23.")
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
    history, rows = loaded[0], []
    if not (has_text := any(history.text)) and asks_for_text(names, own):
        raise UserError(f"{path}: {NO_TEXT}")
    backtester = BenchmarkBacktester(history, embedding_model=embedding_model)
    for name, kind in kinds.items():
        if name in own:
            found = checked_backtest(history, kind)[1]
        elif has_text or not kind.needs_text:
            found = scoring.score(backtester, kind, backtester.predict(kind))
        else:
            continue
        rows.append(
            Row(name, kind.at_review_time, found["n"], found["log_loss"], found["rmse_bins"], found["auc"])
        )
    return sorted(rows, key=lambda row: (row.at_review_time, row.log_loss))

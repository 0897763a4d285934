"""Scores models on learners' files in parallel. Scores are cached on disk, so an interrupted run resumes."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed

import analytics.evaluation
import collection.formats
import scheduling.memory
from analytics.evaluation.backtest import BenchmarkBacktester
from analytics.evaluation.catalogue import MODELS
from analytics.evaluation.loading import NO_TEXT, Options, digest, load_learner
from analytics.evaluation.model_files import mistakes_explained, models_in
from analytics.evaluation.own_models import checked_backtest
from analytics.evaluation.scoring import Score, score
from analytics.evaluation.sources import LearnerFiles
from core.basics.output_files import check_replaceable, private_file, starts_with
from scheduling.memory.history import Floats

_PREDICTIONS_HEADER = "card_id,review_time,y,p\n"
_LEFT_OUT = f"{NO_TEXT} The models that read notes are left out."


@dataclass
class Results:
    # The outer key is the learner's name, and the inner key is the model's name.
    scores: dict[str, dict[str, Score]] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    warnings: dict[str, list[str]] = field(default_factory=dict)
    resumed: int = 0


@dataclass(frozen=True)
class _Task:
    learner: LearnerFiles
    content: str  # This is a digest of the learner's files and of any weights that the user gave.
    model: str
    options: Options
    cache_folder: Path
    predictions: Path | None
    model_file: Path | None  # The scores of a model from a file are not cached, since it may import anything.
    requires_text: bool

    @property
    def record_path(self) -> Path:
        key = hashlib.sha256(repr((self.content, self.options)).encode()).hexdigest()[:32]
        return self.cache_folder / key / f"{self.model}.json"

    @property
    def predictions_path(self) -> Path | None:
        return self.predictions and self.predictions / f"{self.learner.name}.{self.model}.csv"


def run_benchmark(
    learners: Sequence[LearnerFiles],
    models: Sequence[str],
    options: Options,
    *,
    cache: Path,
    predictions: Path | None = None,
    model_files: Mapping[str, Path] = {},
    requires_text: bool = False,
    processes: int = -1,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Results:
    """`model_files` gives the file of each model that is not built in.

    With `requires_text`, a learner without text is skipped, so that all models are compared on the same
    learners. Otherwise only the models that need text are left out.
    """
    cache_folder, results = cache / _code_digest(), Results()
    weights = digest(
        path for folder in options.weight_folders.values() for path in sorted(folder.glob("*.npz"))
    )
    weights += digest(sorted(path for path in Path(options.embedding_model).rglob("*") if path.is_file()))
    contents = {learner: digest(learner.files) + weights for learner in learners}
    tasks = [
        _Task(
            each,
            contents[each],
            model,
            options,
            cache_folder,
            predictions,
            model_files.get(model),
            requires_text,
        )
        for each in learners
        for model in models
    ]
    records = {task: record for task in tasks if (record := _cached_record(task))}
    results.resumed = len(records)
    waiting = (delayed(_run)(task) for task in tasks if task not in records)
    for task, record in Parallel(processes, return_as="generator_unordered", batch_size=1)(waiting):
        records[task] = record
        on_progress(len(records), len(tasks))
    for task in tasks:
        name, record = task.learner.name, records[task]
        if "skipped" in record:
            results.skipped[name] = record["skipped"]
            continue
        if "score" in record:
            results.scores.setdefault(name, {})[task.model] = record["score"]
        if record["warnings"]:
            results.warnings[name] = list(dict.fromkeys(results.warnings.get(name, []) + record["warnings"]))
    results.warnings = {
        name: lines for name, lines in results.warnings.items() if name not in results.skipped
    }
    results.scores = {name: scores for name, scores in results.scores.items() if name not in results.skipped}
    return results


def _cached_record(task: _Task) -> dict[str, Any] | None:
    if task.model_file or not task.record_path.exists():
        return None
    record: dict[str, Any] = json.loads(task.record_path.read_bytes())
    if (path := task.predictions_path) and not (path.exists() and digest([path]) == record["predictions"]):
        return None
    return record


def _run(task: _Task) -> tuple[_Task, dict[str, Any]]:
    loaded = _load(task.learner, task.content, task.options)
    if isinstance(loaded, str):
        return task, {"skipped": loaded}
    backtester, warnings = loaded
    kind = (models_in(task.model_file) if task.model_file else MODELS)[task.model]
    if (task.requires_text or kind.needs_text) and not any(backtester.history.text):
        return task, {"skipped": NO_TEXT} if task.requires_text else {"warnings": [_LEFT_OUT]}
    if task.model_file:
        with mistakes_explained(task.model_file, kind):
            predicted, result = checked_backtest(backtester.history, kind)
    else:
        result = score(backtester, kind, predicted := backtester.predict(kind))
    if path := task.predictions_path:
        _write_predictions(path, backtester, predicted)
    unused = backtester.weight_selection.skipped_folders(kind.network) if kind.network else []
    record = {
        "score": result,
        "warnings": warnings
        + [f"The weights in {name} were trained on this learner, so others were used." for name in unused],
        "predictions": path and digest([path]),
    }
    if not task.model_file:
        task.record_path.parent.mkdir(parents=True, exist_ok=True)
        (unfinished := task.record_path.with_suffix(".part")).write_text(json.dumps(record))
        unfinished.replace(task.record_path)
    return task, record


@lru_cache(maxsize=1)  # One cache entry is enough, because the tasks of one learner are consecutive.
def _load(
    learner: LearnerFiles, content: str, options: Options
) -> tuple[BenchmarkBacktester, list[str]] | str:
    """Return a backtester and the file reader's warnings, or the reason for skipping the learner."""
    if isinstance(loaded := load_learner(learner, options), str):
        return loaded
    return BenchmarkBacktester(loaded[0], options.weight_folders, options.embedding_model), loaded[1]


def _write_predictions(path: Path, backtester: BenchmarkBacktester, predicted: Floats) -> None:
    history, rows = backtester.history, backtester.rows
    columns = (history.card[rows], history.at_ms[rows], history.recalled[rows].astype(int), predicted)
    check_replaceable(path, "a file of predictions", lambda _: starts_with(path, _PREDICTIONS_HEADER.strip()))
    rows_of_values = zip(*(each.tolist() for each in columns), strict=True)
    with private_file(path) as file:
        file.write(_PREDICTIONS_HEADER.encode())
        file.writelines(f"{c},{t},{y},{p!r}\n".encode() for c, t, y, p in rows_of_values)


def _code_digest() -> str:
    """Return a digest of the code and the built-in weights.

    The digest names the cache folder, so that cached scores are not reused after a model has been edited.
    """
    folders = [
        Path(package.__path__[0]) for package in (scheduling.memory, analytics.evaluation, collection.formats)
    ]
    return digest(
        sorted(path for folder in folders for path in folder.rglob("*") if path.suffix in (".py", ".npz"))
    )

from typing import Any

from django.conf import settings

from analytics.evaluation.backtest import BenchmarkBacktester
from analytics.evaluation.catalogue import installed_models
from analytics.evaluation.protocol import TooLittleHistory, prepare_history, with_outliers_marked
from analytics.evaluation.scoring import Score, score
from analytics.models import Comparison
from core.basics.days import now_ms
from core.change_feed.changes import feed_of
from core.jobs.running import JobRun
from scheduling.card_state.history_arrays import load_training_history
from scheduling.memory.split import MIN_TARGETS

# The outlier filter is turned off if it would keep less than this share of the targets.
_MIN_SHARE_AFTER_FILTER = 0.5


def compare_models(run: JobRun) -> dict[str, Any]:
    run.report(0, "Reading past answers")
    revision = feed_of(run.user).revision
    columns = _compare(run)
    Comparison.objects.update_or_create(
        columns | {"made_ms": now_ms(), "built_revision": revision}, learner=run.user
    )
    return {"models": len(columns["scores"]), "skipped": columns["skipped"] or None}


def _compare(run: JobRun) -> dict[str, Any]:
    try:
        history = prepare_history(
            load_training_history(run.user), outlier_filter=False, min_targets=MIN_TARGETS
        )
    except TooLittleHistory as reason:
        return {"scores": {}, "skipped": str(reason), "outlier_filter": False}
    filtered = with_outliers_marked(history)
    use_filter = len(filtered.targets) >= max(MIN_TARGETS, _MIN_SHARE_AFTER_FILTER * len(history.targets))
    backtester = BenchmarkBacktester(
        filtered if use_filter else history, {"site": settings.DATA_DIR / "weights"}
    )
    models = {name: kind for name, kind in installed_models().items() if not kind.needs_text}
    scores: dict[str, Score] = {}
    for name, kind in models.items():

        def report(done: float, stage: str = f"Testing {kind.title}") -> None:
            run.report((len(scores) + done) / len(models), stage)

        scores[name] = score(backtester, kind, backtester.predict(kind, report))
    return {"scores": scores, "skipped": "", "outlier_filter": use_filter}

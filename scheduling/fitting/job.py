"""Fits a learner's models, and adopts one only if it predicts unseen reviews at least as well as the
defaults.
"""

from typing import Any, NamedTuple

import numpy as np
from django.db.models import F, Q

from core.jobs.running import JobRun
from core.models import Import, ParameterSet, Review, User
from core.text.plain import counted
from core.vocabulary import SchedulerName
from core.writes.writer import writing
from scheduling.card_state.context_rebuilding import rebuild_everything
from scheduling.card_state.history_arrays import load_history, save_backtest
from scheduling.card_state.memory_columns import model_in_use, scheduler_of
from scheduling.fitting import explanation
from scheduling.fitting.model_selection import DEFAULTS, ModelComparison, compare_models, what_is_missing
from scheduling.fitting.parameter_sets import (
    activate,
    initial_weights,
    needs_rebuild,
    own_weights,
    pinned_model,
    unpin_presets,
)
from scheduling.fitting.reports import latest_import_id, save_report
from scheduling.memory.history import Floats, History, Ints
from scheduling.memory.metrics import log_loss
from scheduling.memory.model import Training
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.models.fsrs7 import Fsrs7


class _Candidate(NamedTuple):
    """The result of comparing and fitting the models, before any of it is saved."""

    parameters: ParameterSet | None
    is_fitted: bool
    reason: str
    scores: dict[str, Any]
    rows: Ints  # The backtest predicted these rows of the history.
    predicted: Floats


def optimize(run: JobRun) -> dict[str, Any]:
    while "result" not in run.job.checkpoint:
        _fit_and_activate(run)
    checkpoint = run.job.checkpoint
    result, before = dict(checkpoint["result"]), explanation.Workload(*checkpoint["before"])
    run.user.refresh_from_db()
    if result["adopted"] or needs_rebuild(run.user):
        # The new weights are in use and every card must be replayed, so this stage cannot be cancelled.
        rebuild_everything(
            run.user, lambda done: run.report(0.8 + 0.2 * done, "Updating cards", must_finish=True)
        )
    after = explanation.workload_of(run.user) if result["adopted"] else None
    result["changes"] = explanation.what_changed(before, after) if after else None
    save_report(run, result, checkpoint["last_import"])
    return result


def replay(run: JobRun) -> dict[str, Any]:
    """Rebuild the context records and memory states after the weights were changed by hand."""
    rebuild_everything(run.user, lambda done: run.report(done, "Updating cards", must_finish=True))
    return {}


def _fit_and_activate(run: JobRun) -> None:
    """Save the result as the job's checkpoint, unless the history that was read has been removed since."""
    run.report(0, "Reading your history")
    run.user.refresh_from_db()
    user, history = run.user, load_history(run.user).complete()
    before, pin, last_import_id = explanation.workload_of(user), pinned_model(user), latest_import_id(user)
    result: dict[str, Any] = {
        "warnings": explanation.warnings_about(history),
        "since": _since_last_fit(user, history),
    }
    with run.lane_released():  # The computation can take minutes, and imports need not wait for it.
        candidate = _compute(run, history, pin.name)
    # Imports are undone latest first, so it is enough to check the latest one.
    if last_import_id and Import.objects.filter(pk=last_import_id, undone_at__isnull=False).exists():
        return

    reason = candidate.reason
    with writing(user) as writer:
        current = writer.user
        if current.active_parameters != user.active_parameters:
            adopted, reason = False, "You chose other weights while this fit ran, and they stay."
        else:
            activate(writer, candidate.parameters)
            if pin.by_admin and pin.name != SchedulerName.FSRS_6 and unpin_presets(writer):
                reason += (
                    " Since an admin pinned it, it also takes over from weights that were pinned to presets."
                )
            save_backtest(
                user, history.review_id[candidate.rows], candidate.predicted, fitted=candidate.is_fitted
            )
            adopted = candidate.is_fitted or current.active_parameters != user.active_parameters
        result |= own_weights(current) | {"adopted": adopted, "reason": reason}
        if candidate.scores:
            result["scores"] = candidate.scores
        run.save_checkpoint({"result": result, "before": before, "last_import": last_import_id})


def _compute(run: JobRun, history: History, pin: str) -> _Candidate:
    """Compare the models on unseen reviews, and fit the best one if it beats the default weights."""
    user, scores = run.user, dict[str, Any]()
    rows, predicted = history.targets, Fsrs6().predict(history)[history.targets]
    if not (reason := what_is_missing(history)):
        comparison = compare_models(
            history, lambda done: run.report(0.05 + 0.6 * done, "Testing on unseen reviews")
        )
        model = pin or comparison.winner(model_in_use(user))
        is_better = comparison.log_loss(model) <= comparison.log_loss(DEFAULTS)
        rows, predicted = comparison.backtester.rows, comparison.predictions[model if is_better else DEFAULTS]
        scores, reason = _scores(comparison, model), _reason(user, comparison, model, is_better)
        if is_better:
            run.report(0.65, "Fitting all of your history")
            fitted = _fitted(Training(history, comparison.backtester.trainings[-1]), model, scores)
            return _Candidate(fitted, True, reason, scores, rows, predicted)
    unfitted = _without_a_fit(user, pin)
    if pin and unfitted and unfitted.origin != ParameterSet.Origin.FITTED:
        reason += f" {SchedulerName(pin).title_text} is pinned, so it schedules without being fitted."
    return _Candidate(unfitted, False, reason, scores, rows, predicted)


def _fitted(training: Training, model: str, scores: Any) -> ParameterSet:
    return ParameterSet(
        model=model,
        weights=list(training.fit(Fsrs6).w),
        fsrs7_weights=list(training.fit(Fsrs7).w),
        origin=ParameterSet.Origin.FITTED,
        scores=scores,
        trained_through_ms=int(training.history.at_ms.max()),
    )


def _without_a_fit(user: User, pin: str) -> ParameterSet | None:
    """Return the parameter set to use when no fit is adopted.

    The set has the current weights and the pinned model. Without a pin, the current model is kept if it was
    fitted, and otherwise FSRS-6 is used.
    """
    current = user.active_parameters
    if current and current.origin == ParameterSet.Origin.DEFAULT:
        current = None  # Such a set is only a copy of the learner's initial weights, made for a pinned model.
    was_fitted = current is not None and current.origin == ParameterSet.Origin.FITTED
    model = pin or (model_in_use(user) if was_fitted else SchedulerName.FSRS_6)
    if model == scheduler_of(current).name:
        return current
    return ParameterSet(
        model=model,
        weights=current.weights if current else initial_weights(user),
        fsrs7_weights=(current and current.fsrs7_weights) or list(Fsrs7().w),
        origin=current.origin if current else ParameterSet.Origin.DEFAULT,
        trained_through_ms=current.trained_through_ms if current else 0,
    )


def _scores(comparison: ModelComparison, model: str) -> dict[str, Any]:
    return {
        "n": len(comparison.backtester.rows),
        "log_loss": comparison.log_loss(model),
        "default_log_loss": comparison.log_loss(DEFAULTS),
        "models": {str(name): comparison.log_loss(name) for name in SchedulerName},
    }


def _reason(user: User, comparison: ModelComparison, model: str, is_better: bool) -> str:
    title, incumbent = SchedulerName(model).title_text, model_in_use(user)
    evidence = (
        f"on {counted(len(comparison.backtester.rows), 'review')} that they had not seen "
        f"(log loss {comparison.log_loss(model):.4f} against {comparison.log_loss(DEFAULTS):.4f})."
    )
    if not is_better:
        return f"Weights fitted to you did worse than the defaults {evidence} They are not used."
    best = min(SchedulerName, key=comparison.log_loss)
    if pinned_model(user).name:
        why = f"{title} is pinned."
    elif model != incumbent:
        why = f"{title} clearly did better than {SchedulerName(incumbent).title_text}, and takes over."
    elif best != model:
        why = f"{best.title_text} did a little better than {title}, but that could be chance."
    else:
        why = f"{title} did best."
    return f"Weights fitted to you beat the defaults {evidence} {why}"


def _since_last_fit(user: User, history: History) -> dict[str, Any] | None:
    """Return the log losses of the active and the default weights on reviews made after the last fit.

    The active weights are scored by the predictions that were logged with those reviews. If no
    parameter set is active, the predictions of all earlier sets are scored. The result is None
    if there are no such reviews.
    """
    used = Q(parameters=user.active_parameters) if user.active_parameters else Q(parameters__isnull=False)
    unseen = (
        Review.objects.owned_by(user).answers().filter(used, at_ms__gt=F("parameters__trained_through_ms"))
    )
    logged = dict(unseen.values_list("pk", "predicted"))
    rows = history.targets[np.isin(history.review_id[history.targets], list(logged))]
    if not len(rows):
        return None
    own = np.array([logged[pk] for pk in history.review_id[rows].tolist()], float)
    losses = (log_loss(history.recalled[rows], each) for each in (own, Fsrs6().predict(history)[rows]))
    return {"n": len(rows)} | dict(zip(("log_loss", "default_log_loss"), losses, strict=True))

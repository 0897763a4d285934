"""Fits a learner's models, and adopts one only if it predicts unseen reviews at least as well as the
defaults. Weights that the learner chose by hand are not replaced.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from django.db.models import F, Q

from core.change_feed.changes import feed_of
from core.jobs.running import JobRun
from core.models import ParameterSet, Preset, Review, User
from core.vocabulary import SchedulerName
from core.writes.writer import Writer, writing
from scheduling.card_state.context_rebuilding import rebuild_everything
from scheduling.card_state.history_arrays import load_training_history
from scheduling.card_state.memory_columns import initial_weights, model_in_use, scheduler_of
from scheduling.context_model_stats.rebuilds import needs_rebuild
from scheduling.fitting.backtests import backtest_weights_in_use, save_backtest
from scheduling.fitting.distant_cards import count_distant_cards
from scheduling.fitting.model_selection import DEFAULTS, ModelComparison, compare_models, what_is_missing
from scheduling.fitting.parameter_sets import (
    Pin,
    activate,
    own_weights,
    pinned_model,
    store,
    unpin_presets,
)
from scheduling.fitting.reports import latest_import_id, save_report, waiting_fit
from scheduling.fitting.usual_intervals import describe_change, intervals_of, remember_intervals
from scheduling.fitting.warnings import warnings_about
from scheduling.memory.bases import default_other_bases
from scheduling.memory.checks import first_fault
from scheduling.memory.history import Floats, History, Ints
from scheduling.memory.metrics import log_loss, rmse_bins_of
from scheduling.memory.model import Training
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.models.scheduling import SCHEDULING_MODELS
from scheduling.memory.scheduler import Scheduler
from scheduling.models import Backtest, Fit


class _Fitted(NamedTuple):
    """Weights that beat the defaults, with their backtest, before any of it is saved."""

    parameters: ParameterSet
    review_ids: Ints
    predicted: Floats


class _Outcome(NamedTuple):
    reason: str
    scores: Mapping[str, Any] = {}
    fitted: _Fitted | None = None


def optimize(run: JobRun) -> dict[str, Any]:
    while "result" not in run.job.checkpoint:
        _fit_and_activate(run)
    result = dict(run.job.checkpoint["result"])
    run.user.refresh_from_db()
    if result["adopted"] or needs_rebuild(run.user):
        # The new weights are in use and every card must be replayed, so this stage cannot be cancelled.
        rebuild_everything(
            run.user, lambda done: run.report(0.8 + 0.2 * done, "Updating your cards", must_finish=True)
        )
    result["changes"] = describe_change(run.user) if result["adopted"] else None
    count_distant_cards(run.user)
    save_report(run, result)
    backtest_weights_in_use(run.user)
    return result | {"better_fit_waits": waiting_fit(run.user) is not None}


def replay(run: JobRun) -> dict[str, Any]:
    """Rebuild the context records, memory states and backtests under the weights in use."""
    rebuild_everything(run.user, lambda done: run.report(done, "Updating your cards", must_finish=True))
    backtest_weights_in_use(run.user)
    return {}


def _fit_and_activate(run: JobRun) -> None:
    """Save the result as the job's checkpoint, unless the history, weights or pin have changed meanwhile."""
    run.report(0, "Reading your past answers")
    report = Fit(built_revision=feed_of(run.user).revision)
    run.user.refresh_from_db()
    user, history = run.user, load_training_history(run.user).complete()
    pin, last_import_id = pinned_model(user), latest_import_id(user)
    result: dict[str, Any] = {
        "warnings": warnings_about(history),
        "since": _since_last_fit(user, history),
    }
    with run.lane_released():  # The computation can take minutes, and imports need not wait for it.
        reason, scores, fitted = _compute(run, history, pin)

    with writing(user) as writer:
        if report.is_stale(writer.feed) or pinned_model(writer.user) != pin:
            return
        remember_intervals(writer)
        parameters = _save_fitted(writer, fitted, last_import_id) if fitted else None
        is_kept = _keeps_chosen_weights(user, pin)
        if is_kept:
            reason += " You chose your current settings by hand, so they stay."
        else:
            reason += _adopt(writer, parameters or _without_a_fit(user, pin.name, last_import_id), pin)
        has_changed = writer.user.active_parameters != user.active_parameters
        adopted = has_changed or (fitted is not None and not is_kept)
        result |= own_weights(writer.user) | {"adopted": adopted, "reason": reason}
        if scores:
            result["scores"] = scores
        run.save_checkpoint(
            {
                "result": result,
                "last_import": last_import_id,
                "parameters": parameters and parameters.pk,
                "revision": writer.feed.revision,
            }
        )


def _keeps_chosen_weights(user: User, pin: Pin) -> bool:
    """Return whether a choice made by hand holds. Only a pin of another model overrides it."""
    return user.weights_chosen_by_hand and pin.name in ("", model_in_use(user))


def _save_fitted(writer: Writer, fitted: _Fitted, last_import_id: int | None) -> ParameterSet:
    fitted.parameters.last_import_id = last_import_id
    parameters = store(writer, fitted.parameters)
    backtest = Backtest(
        learner=writer.user, parameters=parameters, fitted=True, built_revision=writer.feed.revision
    )
    save_backtest(backtest, fitted.review_ids, fitted.predicted)
    return parameters


def _adopt(writer: Writer, parameters: ParameterSet | None, pin: Pin) -> str:
    """Activate the set, and return sentences about what a pinned model has overridden."""
    sentences = [""]
    if pin.name and parameters and parameters.origin != ParameterSet.Origin.FITTED:
        sentences.append(f"{_who_chose(pin)} It is used without tuning.")
    if writer.user.weights_chosen_by_hand:
        sentences.append("It replaces the settings that you chose by hand.")
    activate(writer, parameters)
    if pin.by_admin and pin.name != SchedulerName.FSRS_6 and unpin_presets(writer):
        sentences.append(
            "Because an admin chose it, it also replaces the weights that you pasted for single presets."
        )
    return " ".join(sentences)


def _compute(run: JobRun, history: History, pin: Pin) -> _Outcome:
    """Fit the model that predicts unseen reviews best, if it beats the defaults and passes the checks."""
    user = run.user
    if missing := what_is_missing(history):
        ignores_some = Preset.objects.owned_by(user).exclude(ignore_reviews_before=None).exists()
        leaves_out = bool(user.ignore_reviews_before or user.ignored_search)
        return _Outcome(
            missing
            + " Cards that your deck options leave out are not counted." * ignores_some
            + " Cards that you leave out of tuning are not counted." * leaves_out
        )
    comparison = compare_models(
        history, lambda done: run.report(0.05 + 0.6 * done, "Testing predictions on your past answers")
    )
    training, refusals = Training(history, comparison.backtester.trainings[-1]), []
    first = pin.name or comparison.winner(model_in_use(user))
    others = [] if pin.name else sorted(set(SchedulerName) - {first}, key=comparison.log_loss)
    for model in (first, *others):
        walker = None
        if comparison.log_loss(model) <= comparison.log_loss(DEFAULTS):
            run.report(0.65, "Tuning your schedule")
            walker = training.fit(SCHEDULING_MODELS[model]).walker(history)
        if walker and (fault := first_fault(walker)):
            title = SchedulerName(model).title_text
            refusals.append(f"The memory model {title} is not used as tuned to you, because {fault}.")
            continue
        choice = [] if refusals else _why_this_model(user, comparison, model, walker is not None, pin)
        reason = " ".join([*refusals, _against_defaults(comparison, model), *choice])
        scores = _scores(comparison, model)
        if walker is None:
            return _Outcome(reason, scores)
        parameters = _parameter_set(walker.scheduler, scores | {"intervals": intervals_of(walker)}, history)
        review_ids = history.review_id[comparison.backtester.rows]
        return _Outcome(reason, scores, _Fitted(parameters, review_ids, comparison.predictions[model]))
    return _Outcome(" ".join(refusals), _scores(comparison, first))


def _parameter_set(scheduler: Scheduler, scores: Any, history: History) -> ParameterSet:
    assert scheduler.evidence
    return ParameterSet(
        model=scheduler.name,
        weights=scheduler.weights,
        evidence=scheduler.evidence.as_json(),
        origin=ParameterSet.Origin.FITTED,
        scores=scores,
        trained_through_ms=int(history.at_ms.max()),
    )


def _without_a_fit(user: User, pin: str, last_import_id: int | None) -> ParameterSet | None:
    """Return the parameter set to use when no fit is adopted.

    The set has the current weights and the pinned model. Without a pin, the current model is kept if it was
    fitted, and otherwise FSRS-6 is used.
    """
    current = user.active_parameters
    if current and current.origin == ParameterSet.Origin.DEFAULT:
        current = None  # Such a set is only a copy of the learner's initial weights, made for a pinned model.
    if current and current.last_import and current.last_import.undone_at:
        current = None  # It was only kept while it was chosen by hand.
    was_fitted = current is not None and current.origin == ParameterSet.Origin.FITTED
    model = pin or (model_in_use(user) if was_fitted else SchedulerName.FSRS_6)
    if model == scheduler_of(current).name:
        return current
    defaults = Scheduler(others=default_other_bases()).weights
    return ParameterSet(
        model=model,
        weights=defaults | (current.weights if current else {SchedulerName.FSRS_6: initial_weights(user)}),
        evidence=current.evidence if current else None,
        origin=current.origin if current else ParameterSet.Origin.DEFAULT,
        trained_through_ms=current.trained_through_ms if current else 0,
        last_import_id=current.last_import_id if current else last_import_id,
    )


def _scores(comparison: ModelComparison, model: str) -> dict[str, Any]:
    """Return how `model` and the defaults did on the same held-out reviews."""
    history, rows = comparison.backtester.history, comparison.backtester.rows
    own, defaults = comparison.predictions[model], comparison.predictions[DEFAULTS]
    return {
        "n": len(rows),
        "log_loss": comparison.log_loss(model),
        "default_log_loss": comparison.log_loss(DEFAULTS),
        "remembered": float(history.recalled[rows].mean()),
        "predicted": float(own.mean()),
        "default_predicted": float(defaults.mean()),
        "rmse_bins": rmse_bins_of(history, rows, own),
        "default_rmse_bins": rmse_bins_of(history, rows, defaults),
        "models": {str(name): comparison.log_loss(name) for name in SchedulerName},
    }


def _against_defaults(comparison: ModelComparison, model: str) -> str:
    own, defaults = comparison.log_loss(model), comparison.log_loss(DEFAULTS)
    test = f"In a test on {len(comparison.backtester.rows):,} of your past answers"
    if own > defaults:
        return (
            f"{test}, tuning the memory model {SchedulerName(model).title_text} to you gave worse "
            "predictions than the standard settings. The tuned settings are not used."
        )
    return (
        f"{test}, settings tuned to you predicted what you would remember "
        f"{'better than' if own < defaults else 'as well as'} the standard settings did."
    )


def _why_this_model(
    user: User, comparison: ModelComparison, model: str, is_better: bool, pin: Pin
) -> list[str]:
    title, incumbent = SchedulerName(model).title_text, model_in_use(user)
    best, sentences = min(SchedulerName, key=comparison.log_loss), []
    if pin.name:
        sentences += [_who_chose(pin)] * is_better  # Otherwise `_adopt` says what the pin does.
    elif model != incumbent:
        takes_over = ", so it takes over" * (is_better and not _keeps_chosen_weights(user, pin))
        sentences.append(
            f"The memory model {title} did better than {SchedulerName(incumbent).title_text}{takes_over}."
        )
    elif best != model:
        sentences.append(
            f"The memory model {best.title_text} did a little better than {title}, but that could be chance."
        )
    elif is_better:
        sentences.append(f"Of the three memory models that were tested, {title} did best.")
    return sentences


def _who_chose(pin: Pin) -> str:
    title = SchedulerName(pin.name).title_text
    return f"{'An admin' if pin.by_admin else 'You'} chose the memory model {title}."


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

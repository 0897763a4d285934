"""The job that fits a learner's FSRS-6 weights, and adopts them only if they hold up on unseen reviews."""

from typing import Any

from core.jobs.running import JobRun
from core.models import ParameterSet, User
from core.text import counted
from core.writing import locked
from scheduling.histories import load_history, save_backtest
from scheduling.memory.backtest import Backtester
from scheduling.memory.history import History
from scheduling.memory.metrics import log_loss
from scheduling.memory.model import Training
from scheduling.memory.models.fsrs6 import Fsrs6, Fsrs6Default
from scheduling.memory.split import MIN_TARGETS
from scheduling.replaying import replay_collection
from scheduling.traces import model_of

MIN_OF_EACH_OUTCOME = 5


def optimize(run: JobRun) -> dict[str, Any]:
    if "adopted" not in run.job.checkpoint:
        _fit_and_judge(run)
    if run.job.checkpoint["adopted"]:
        # Not to be cancelled any more: the new weights are in force, and every card must follow.
        replay_collection(run.user, lambda done: run.report(0.8 + 0.2 * done, "Updating cards", firm=True))
    return dict(run.job.checkpoint)


def _fit_and_judge(run: JobRun) -> None:
    run.report(0, "Reading your history")
    user, history = run.user, load_history(run.user).complete()
    if lack := _what_is_missing(history):
        rows = history.targets
        save_backtest(user, history.review_id[rows], Fsrs6().predict(history)[rows], fitted=False)
        return run.save_checkpoint(_result(user, adopted=False, reason=lack))

    held_out = Backtester(history)
    fitted = held_out.predict(Fsrs6, lambda done: run.report(0.1 + 0.6 * done, "Testing on unseen reviews"))
    default = held_out.predict(Fsrs6Default)
    recalled, review_ids = history.recalled[held_out.rows], history.review_id[held_out.rows]
    fitted_loss, default_loss = log_loss(recalled, fitted), log_loss(recalled, default)
    scores = {"n": len(recalled), "log_loss": fitted_loss, "default_log_loss": default_loss}
    evidence = (
        f"on {counted(len(recalled), 'review')} that they had not seen "
        f"(log loss {fitted_loss:.4f} against {default_loss:.4f})."
    )
    if fitted_loss > default_loss:
        save_backtest(user, review_ids, default, fitted=False)
        reason = f"Weights fitted to you did worse than the defaults {evidence} Nothing was changed."
        return run.save_checkpoint(_result(user, adopted=False, reason=reason, scores=scores))

    run.report(0.7, "Fitting all of your history")
    model = Training(history, held_out.trainings[-1]).fit(Fsrs6)
    with locked(user) as user:
        user.active_parameters = ParameterSet.objects.create(
            owner=user,
            model="fsrs-6",
            weights=list(model.w),
            origin=ParameterSet.Origin.FITTED,
            scores=scores,
            trained_through_ms=int(history.at_ms[history.targets[-1]]),
        )
        user.save(update_fields=["active_parameters"])
        save_backtest(user, review_ids, fitted, fitted=True)
        reason = f"Weights fitted to you beat the defaults {evidence}"
        return run.save_checkpoint(_result(user, adopted=True, reason=reason, scores=scores))


def _what_is_missing(history: History) -> str | None:
    recalled = history.recalled[history.targets]
    if len(recalled) < MIN_TARGETS:
        return (
            f"A personal model needs {MIN_TARGETS} reviews made a day or more after the card was last seen. "
            f"You have {len(recalled)}."
        )
    for count, outcome in ((int((~recalled).sum()), "forgotten"), (int(recalled.sum()), "remembered")):
        if count < MIN_OF_EACH_OUTCOME:
            return f"A personal model needs {MIN_OF_EACH_OUTCOME} {outcome} cards. You have {count}."
    return None


def _result(user: User, **verdict: Any) -> dict[str, Any]:
    return {"model": "fsrs-6", "parameters": list(model_of(user.active_parameters).w), **verdict}

"""Holds the jobs that reschedule a learner's cards at their own or an admin's request, or revert that."""

from typing import Any
from uuid import UUID

from django.db import transaction

from core.basics.days import now_ms
from core.jobs.running import JobRun
from core.undo.recording import Recorder
from scheduling.fitting.distant_cards import BRINGING_BACK, end_offer
from scheduling.models import RetentionChange, StudyPlan
from scheduling.plans import applying
from scheduling.plans.planning import Rescheduling
from scheduling.undo.changes import undo_change


def reschedule(run: JobRun) -> dict[str, Any]:
    run.report(0, "Working out the due dates")
    rescheduling = BRINGING_BACK if run.arguments.get("only_earlier") else Rescheduling()
    change = applying.reschedule(_recorder(run, run.key), rescheduling, "Updated the due date of %s")
    end_offer(run.user)
    return {"change": change.pk, "moved": change.count}


def replan(run: JobRun) -> dict[str, Any]:
    """Finish the work of a request that was interrupted while it made a plan or undid a change."""
    run.report(0, "Working out the due dates", must_finish=True)
    if plan := StudyPlan.objects.owned_by(run.user).filter(pk=run.arguments.get("plan")).first():
        applying.move_cards_for(plan, _recorder(run, plan.change.key))
    else:
        applying.reapply_plans(run.user)
    return {}


def apply_retention(run: JobRun) -> dict[str, Any]:
    run.report(0, "Working out the due dates")
    # The row lock ensures that either a concurrent revert sees these moves, or this job sees the revert.
    with transaction.atomic():
        changes = RetentionChange.objects.select_for_update().filter(reverted_ms=None)
        if not (change := changes.filter(pk=run.arguments["change"]).first()):
            return {"moved": 0}
        recorder = _recorder(run, run.key, is_kept=True)
        change.moves.add(recorder.change)
    rescheduling = Rescheduling(run.arguments["decks"], change.spread_days or 1)
    wording = "A new target from an admin or manager moved %s"
    return {"moved": applying.reschedule(recorder, rescheduling, wording).count}


def revert_retention(run: JobRun) -> dict[str, Any]:
    run.report(0, "Putting due dates back")
    return {"change": undo_change(run.user, run.arguments["change"]).pk}


def _recorder(run: JobRun, key: UUID | None, *, is_kept: bool = False) -> Recorder:
    def report(done: float) -> None:
        run.report(done, "Moving cards", must_finish=True)

    return Recorder(run.user, now_ms(), key=key, is_kept=is_kept, on_progress=report)

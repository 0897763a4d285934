"""Holds the jobs that reschedule a learner's cards at their own or an admin's request, or revert that."""

from typing import Any

from django.db import transaction

from core.jobs.running import JobRun
from scheduling.actions.due_date_moves import apply_moves, movable_cards, moves_by_model, recorder_for
from scheduling.models import RetentionChange
from scheduling.plans.applying import without_plan_moves
from scheduling.undo.changes import undo_change


def reschedule(run: JobRun) -> dict[str, Any]:
    run.report(0, "Working out the dates")
    recorder = recorder_for(run)
    with without_plan_moves(run.user):
        change = apply_moves(
            recorder, moves_by_model(run.user, recorder.today), "Rescheduled %s by the model"
        )
    return {"change": change.pk, "moved": change.count}


def apply_retention(run: JobRun) -> dict[str, Any]:
    run.report(0, "Working out the dates")
    # The row lock ensures that either a concurrent revert sees these moves, or this job sees the revert.
    with transaction.atomic():
        changes = RetentionChange.objects.select_for_update().filter(reverted_ms=None)
        if not (change := changes.filter(pk=run.arguments["change"]).first()):
            return {"moved": 0}
        recorder = recorder_for(run, is_kept=True)
        change.moves.add(recorder.change)
    cards = movable_cards().filter(deck__in=run.arguments["decks"])
    with without_plan_moves(run.user):
        moves = moves_by_model(run.user, recorder.today, cards, spread_days=change.spread_days or 1)
        return {
            "moved": apply_moves(recorder, moves, "An admin’s change of desired retention moved %s").count
        }


def revert_retention(run: JobRun) -> dict[str, Any]:
    run.report(0, "Putting due dates back")
    return {"change": undo_change(run.user, run.arguments["change"]).pk}

"""Rescheduling one learner's cards by the model: at their own wish or an admin's, and back."""

from typing import Any

from django.db import transaction

from core.jobs.running import JobRun
from scheduling.actions.due_date_moves import carry_out, movable_cards, plan_by_model, recorder_for
from scheduling.models import RetentionChange
from scheduling.plans.applying import plans_set_aside
from scheduling.undo.changes import undo_change


def reschedule(run: JobRun) -> dict[str, Any]:
    run.report(0, "Working out the dates")
    recorder = recorder_for(run)
    with plans_set_aside(run.user):
        change = carry_out(recorder, plan_by_model(run.user, recorder.today), "Rescheduled %s by the model")
    return {"change": change.pk, "moved": change.count}


def apply_retention(run: JobRun) -> dict[str, Any]:
    run.report(0, "Working out the dates")
    with transaction.atomic():  # Either a revert finds these moves, or this finds it reverted.
        changes = RetentionChange.objects.select_for_update().filter(reverted_ms=None)
        if not (change := changes.filter(pk=run.arguments["change"]).first()):
            return {"moved": 0}
        recorder = recorder_for(run, is_kept=True)
        change.moves.add(recorder.change)
    cards = movable_cards().filter(deck__in=run.arguments["decks"])
    with plans_set_aside(run.user):
        plan = plan_by_model(run.user, recorder.today, cards, spread_days=change.spread_days or 1)
        return {"moved": carry_out(recorder, plan, "An admin’s change of desired retention moved %s").count}


def revert_retention(run: JobRun) -> dict[str, Any]:
    run.report(0, "Putting due dates back")
    return {"change": undo_change(run.user, run.arguments["change"]).pk}

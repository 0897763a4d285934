"""One learner's part of an admin's rescheduling, and of its reversal."""

from typing import Any

from django.db import transaction

from core.jobs.running import JobRun
from scheduling.models import RetentionChange
from scheduling.moving import carry_out, movable_cards, plan_by_model, recorder_for
from scheduling.reverting import undo_change


def apply_retention(run: JobRun) -> dict[str, Any]:
    run.report(0, "Working out the dates")
    with transaction.atomic():  # Either a revert finds these moves, or this finds it reverted.
        changes = RetentionChange.objects.select_for_update().filter(reverted_ms=None)
        if not (change := changes.filter(pk=run.arguments["change"]).first()):
            return {"moved": 0}
        recorder = recorder_for(run, is_kept=True)
        change.moves.add(recorder.change)
    cards = movable_cards().filter(deck__in=run.arguments["decks"])
    plan = plan_by_model(run.user, recorder.today, cards, spread_days=change.spread_days or 1)
    wording = "An admin’s change of desired retention moved %s"
    return {"moved": carry_out(recorder, plan, wording).count}


def revert_retention(run: JobRun) -> dict[str, Any]:
    run.report(0, "Putting due dates back")
    return {"change": undo_change(run.user, run.arguments["change"]).pk}

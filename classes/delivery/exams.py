"""Gives a pupil an exam plan for the class's exam date."""

from contextlib import suppress

from classes.models import Copy, Share
from core.basics.errors import Conflict, InvalidInput
from core.models import Deck, User
from scheduling.models import MAX_EXAM_NAME, StudyPlan
from scheduling.plans.applying import adopt
from scheduling.plans.planning import propose_plan
from scheduling.undo.changes import undo_change


def update_exam(share: Share, copy: Copy, pupil: User, now_ms: int) -> None:
    """Replace the plan if the teacher has changed the exam. A plan that the pupil has undone stays undone."""
    wanted = [share.exam_day, share.exam_goal] if share.exam_day else None
    if copy.exam == wanted:
        return
    top = copy.decks.get(str(next(iter(share.decks))), [0])
    if deck := Deck.objects.owned_by(pupil).live().filter(pk=top[0]).first():
        for plan in StudyPlan.objects.in_force(pupil, pupil.calendar.day_of(now_ms)):
            if (plan.deck, plan.search, [plan.last_day, plan.recall]) == (deck, "", copy.exam):
                undo_change(pupil, plan.change_id)
        # The day may be past, or the pupil may have this plan already.
        with suppress(Conflict, InvalidInput):
            if wanted:
                name = f"{deck.path[-1]} ({share.live_group})"[:MAX_EXAM_NAME]
                options = {"deck": deck, "day": share.exam_day, "recall": share.exam_goal, "name": name}
                adopt(pupil, propose_plan(pupil, now_ms, "exam", **options), now_ms)
    Copy.objects.filter(pk=copy.pk).update(exam=wanted)

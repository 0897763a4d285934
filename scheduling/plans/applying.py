"""Saves the due dates that `scheduling.plans.planning` computes.

A card goes from its old due date to its final one in one transaction. So the plans in force hold for every
card at every moment, even if the process is killed between two chunks.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from uuid import uuid4

from django.db.models import F

from core.basics.days import now_ms
from core.basics.errors import Conflict
from core.jobs.queueing import create_job
from core.models import Card, Change, Job, Review, User
from core.undo.recording import Recorder
from core.vocabulary import ReviewKind
from core.writes.writer import Writer, writing
from scheduling.actions.due_date_moves import Move
from scheduling.actions.manual_reviews import (
    answered_since,
    last_review_before,
    logged_reviews,
    reschedule_chunk,
)
from scheduling.models import StudyPlan
from scheduling.plans.planning import Planning, Rescheduling, plan_due_dates
from scheduling.plans.proposals import check_no_clash

_MAX_ATTEMPTS = 5


def adopt(user: User, planning: Planning, at_ms: int) -> StudyPlan:
    """Save the new plan and move its cards. If this is interrupted, a job moves the rest."""
    assert planning.new
    plan = planning.new.plan
    with writing(user) as writer:
        check_no_clash(plan, StudyPlan.objects.in_force(user, planning.overall.today))
        recorder = Recorder(user, at_ms, key=uuid4(), is_kept=True)
        plan.owner, plan.change = user, recorder.change
        writer.create(plan)
        job = create_job(user, "replan", plan=plan.pk)
    move_cards_for(plan, recorder, planning)
    _withdraw(job)
    plan.refresh_from_db()
    return plan


def move_cards_for(plan: StudyPlan, recorder: Recorder, planning: Planning | None = None) -> None:
    """Apply all plans, and count the cards that move as moved by this new one."""
    _apply(recorder.user, recorder, planning=planning)
    _finish(recorder, f"Moved %s for the {'catch-up plan' if plan.minutes else plan.kind}")


def reschedule(recorder: Recorder, rescheduling: Rescheduling, wording: str) -> Change:
    """Reschedule by the model as one undoable change, which `wording` describes. The plans stay in force."""
    _apply(recorder.user, recorder, rescheduling)
    return _finish(recorder, wording)


def reapply_plans(user: User) -> None:
    if StudyPlan.objects.in_force(user, user.calendar.day_of(now_ms())):
        _apply(user, None)


@contextmanager
def plans_reapplied_after(user: User) -> Iterator[None]:
    """Apply the plans again after a block that changes due dates. If this is interrupted, a job does it."""
    if not StudyPlan.objects.in_force(user, user.calendar.day_of(now_ms())):
        yield
        return
    job = create_job(user, "replan")
    try:
        yield
    except Conflict:  # The block was refused, and has changed nothing.
        _withdraw(job)
        raise
    reapply_plans(user)
    _withdraw(job)


def _withdraw(job: Job) -> None:
    """Delete a job that was never sent. Had the request died, the next sweep would have sent it."""
    Job.objects.filter(pk=job.pk, attempt=0).delete()


def _finish(recorder: Recorder, wording: str) -> Change:
    with writing(recorder.user):
        recorder.change.refresh_from_db()
        return recorder.finish(wording, recorder.change.count)


def _apply(
    user: User,
    action: Recorder | None,
    rescheduling: Rescheduling | None = None,
    planning: Planning | None = None,
) -> None:
    """Compute and save the due dates, and do it again if another request changed cards or plans meanwhile.

    `action` records the rescheduling or the new plan, if there is one, and counts the cards that move.
    """
    logged = logged_reviews(action.change) if action else Review.objects.none()
    began = last_review_before(logged)
    for _ in range(_MAX_ATTEMPTS):
        if action and _is_undone(action):
            return
        done = set(logged_reviews(action.change).values_list("card", flat=True)) if action else ()
        planning = planning or plan_due_dates(
            user, user.calendar.day_of(now_ms()), rescheduling=rescheduling, already_rescheduled=done
        )
        if _Saving(user, planning, action, began).save():
            return
        planning = None
    raise Conflict("Your cards kept changing while they were moved, so some have not moved. Try again.")


def _is_undone(action: Recorder) -> bool:
    return Change.objects.filter(pk=action.change.pk, undone=True).exists()


class _Saving:
    """Saves one `Planning` in chunks. A card that was answered after the review `began` is left alone."""

    def __init__(self, user: User, planning: Planning, action: Recorder | None, began: int) -> None:
        self._user, self._planning, self._action, self._began = user, planning, action, began
        self._steps = [(action, planning.by_model)] if action else []
        for proposal in planning.proposals:
            self._steps.append((Recorder(user, now_ms(), key=proposal.plan.change.key), proposal.moves.moves))
        self._is_complete = True

    def save(self) -> bool:
        """Return whether everything was saved. If not, the planning is out of date."""
        if self._steps:
            recorder = self._steps[0][0]
            recorder.in_chunks(Card.objects.live(), self._planning.cards_to_write(), self._save_chunk)
        with writing(self._user) as writer:
            if not (self._is_complete and self._has_the_same_plans()):
                return False
            for proposal in self._planning.proposals:
                writer.save(proposal.plan, ["last_day", "new_per_day", "expected_recall"])
        return True

    def _has_the_same_plans(self) -> bool:
        in_force = StudyPlan.objects.in_force(self._user, self._planning.overall.today)
        return set(in_force) == {proposal.plan for proposal in self._planning.proposals}

    def _save_chunk(self, writer: Writer, cards: list[Card]) -> int:
        if not self._has_the_same_plans() or (self._action and _is_undone(self._action)):
            self._is_complete = False
            return 0
        answered = answered_since(self._began, cards)
        cards = [card for card in cards if card.pk not in answered]
        unchanged = [card for card in cards if card.version == self._planning.versions[card.pk]]
        self._is_complete &= len(unchanged) == len(cards)

        self._undo_stored_moves(writer, unchanged)
        for recorder, moves in self._steps:
            moving = [card for card in unchanged if card.pk in moves]
            reschedule_chunk(recorder, writer, moving, ReviewKind.RESCHEDULE, _rule_for(moves))
        moved = sum(card.pk in self._planning.overall.moves for card in unchanged)
        if self._action:  # The count is saved with each chunk, so that it is right after an interruption.
            Change.objects.filter(pk=self._action.change.pk).update(count=F("count") + moved)
        return moved

    def _undo_stored_moves(self, writer: Writer, cards: list[Card]) -> None:
        stored = self._planning.stored
        cards = [card for card in cards if card.pk in stored]
        oldest = Review.objects.in_bulk([stored[card.pk][0].review_id for card in cards])
        for card in cards:
            oldest[stored[card.pk][0].review_id].restore_card(card)
        writer.save_many(cards, Card.SCHEDULE_FIELDS)
        review_ids = [move.review_id for card in cards for move in stored[card.pk]]
        writer.update(Review.objects.filter(pk__in=review_ids), undone=True)


def _rule_for(moves: dict[int, Move]) -> Callable[[Card], None]:
    return lambda card: moves[card.pk].apply_to(card)

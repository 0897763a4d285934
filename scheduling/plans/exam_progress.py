"""Tells how ready a learner is for an exam, and whether they keep up with its plan."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Q, Sum

from core.basics.days import Day
from core.vocabulary import Phase
from scheduling.card_state.exam_cards import Exam, exams_among
from scheduling.card_state.recall_sql import recall_in_sql
from scheduling.intervals.plan_adjustment import new_per_day_for_exam
from scheduling.learner_settings import LearnerSettings
from scheduling.models import StudyPlan
from scheduling.plans.proposals import active_cards

# The number of new cards a day is rounded up, so it can rise by one although the learner keeps up.
_NEW_CARDS_TOLERATED = 1


@dataclass(frozen=True)
class ExamProgress:
    plan: StudyPlan
    days_left: int
    cards: int
    unseen: int
    overdue: int
    recall: float  # This is the mean recall right now. An unseen card counts as 0.
    new_per_day: int  # This is what the unseen cards take from today on.

    @property
    def needs_more_new_cards(self) -> bool:
        return self.new_per_day > self.plan.new_per_day + _NEW_CARDS_TOLERATED

    @property
    def is_behind(self) -> bool:
        return bool(self.overdue) or self.needs_more_new_cards


def progress_of_exams(
    settings: LearnerSettings, now_ms: int, at_most: int | None = None
) -> list[ExamProgress]:
    """Return the progress towards each exam, the nearest first."""
    today = settings.user.calendar.day_of(now_ms)
    plans = settings.plans_on(today)
    return [
        _progress(settings, exam, plans, today, now_ms) for exam in exams_among(plans, settings)[:at_most]
    ]


def _progress(
    settings: LearnerSettings, exam: Exam, plans: Sequence[StudyPlan], today: Day, now_ms: int
) -> ExamProgress:
    is_new = Q(phase=Phase.NEW)
    found = (
        active_cards()
        .filter(exam.condition())
        .aggregate(
            cards=Count("pk"),
            unseen=Count("pk", filter=is_new),
            overdue=Count("pk", filter=Q(due_day__lt=today, buried_until_day__lte=today)),
            known=Sum(recall_in_sql(settings.user, now_ms), filter=~is_new, default=0.0),
        )
    )
    return ExamProgress(
        exam.plan,
        days_left=exam.plan.last_day - today,
        cards=found["cards"],
        unseen=found["unseen"],
        # Cards that were overdue when the plan was made are its work for the first day.
        overdue=found["overdue"] if today > exam.plan.first_day else 0,
        recall=found["known"] / max(found["cards"], 1),
        new_per_day=new_per_day_for_exam(found["unseen"], exam.plan, plans, today),
    )

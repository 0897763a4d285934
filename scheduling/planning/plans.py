"""The three kinds of plan behind one call."""

from collections.abc import Callable
from typing import Any

from core.models import User
from scheduling.models import StudyPlan
from scheduling.planning.backlog import propose_backlog
from scheduling.planning.exam import propose_exam
from scheduling.planning.holiday import propose_holiday
from scheduling.planning.proposals import Proposal

_PROPOSERS: dict[str, Callable[..., Proposal]] = {
    StudyPlan.Kind.EXAM: propose_exam,
    StudyPlan.Kind.HOLIDAY: propose_holiday,
    StudyPlan.Kind.BACKLOG: propose_backlog,
}


def propose(user: User, now_ms: int, kind: str, **wishes: Any) -> Proposal:
    return _PROPOSERS[kind](user, user.calendar.day_of(now_ms), **wishes)

"""Says whether a learner's context records must be rebuilt, and starts that job."""

from core.change_feed.changes import feed_of
from core.jobs.queueing import create_job, start_job
from core.models import Job, User
from scheduling.memory.context import RECORDS_VERSION
from scheduling.models import LearnerContext


def has_context(user: User) -> bool:
    return bool(user.active_parameters and user.active_parameters.has_all_bases)


def needs_rebuild(user: User) -> bool:
    if not has_context(user):
        return False
    state = LearnerContext.objects.filter(learner=user, version=RECORDS_VERSION).defer("record").first()
    return state is None or state.is_stale(feed_of(user))


def queue_rebuild(user: User) -> None:
    """Start the job that rebuilds stale records, if the learner has any records."""
    if LearnerContext.objects.filter(learner=user).exists():
        start_job(user, "rebuild_context")


def reserve_rebuild(user: User) -> None:
    """Store the job of `queue_rebuild` without sending it. If nobody calls that function, beat sends it."""
    waiting = Job.objects.owned_by(user).filter(kind="rebuild_context", status=Job.Status.QUEUED)
    if LearnerContext.objects.filter(learner=user).exists() and not waiting.exists():
        create_job(user, "rebuild_context")

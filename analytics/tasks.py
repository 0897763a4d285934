import logging

from celery import shared_task

from analytics.dashboard.stored_sums import LearnerSums
from core.basics.days import now_ms
from core.models import Job, User

logger = logging.getLogger(__name__)


@shared_task
def store_all_sums() -> None:
    """Bring every learner's stored sums up to date. A running job would make them stale again."""
    busy = Job.objects.filter(status=Job.Status.RUNNING, lane="collection").values("owner")
    for user in User.objects.filter(is_active=True).exclude(pk__in=busy):
        store_sums(user)


def store_sums(user: User) -> None:
    """Pages are right without the sums, so a failure here must fail neither a job nor the next learner."""
    try:
        LearnerSums(user, now_ms()).store()
    except Exception as error:
        logger.warning("The daily sums of user %s were not stored: %r", user.pk, error)

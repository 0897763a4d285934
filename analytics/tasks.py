import logging

from celery import shared_task
from django.db.models import Exists, OuterRef

from analytics.models import StoredSums
from core.basics.days import now_ms
from core.models import Card, ChangeFeed, Job, User

logger = logging.getLogger(__name__)


@shared_task
def store_all_sums() -> None:
    """Bring every learner's stored sums up to date. A running job would make them stale again."""
    busy = Job.objects.filter(status=Job.Status.RUNNING, lane="collection").values("owner")
    revisions = dict(ChangeFeed.objects.values_list("pk", "revision"))
    stored = set(StoredSums.objects.values_list("learner", "built_revision", "made_day"))
    has_cards = Exists(Card.objects.filter(owner=OuterRef("pk")))
    for user in User.objects.filter(has_cards, is_active=True).exclude(pk__in=busy):
        if (user.pk, revisions.get(user.pk, 0), user.calendar.day_of(now_ms())) not in stored:
            store_sums(user)


def store_sums(user: User) -> None:
    """Pages are right without the sums, so a failure here must fail neither a job nor the next learner."""
    from analytics.dashboard.stored_sums import LearnerSums  # An idle worker does without NumPy.

    try:
        LearnerSums(user, now_ms()).store()
    except Exception as error:
        logger.warning("The daily sums of user %s were not stored: %r", user.pk, error)

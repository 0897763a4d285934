from datetime import timedelta

from celery import shared_task
from django.db.models import Exists, OuterRef
from django.utils import timezone

from core.models import ChangeFeed, Job
from integrations.sync.mirror.pending import JOB_KIND, has_work, start_bridge
from integrations.sync.models import Mirror, Step

_WAIT_AFTER_FAILURE = timedelta(minutes=10)


@shared_task
def queue_bridges() -> None:
    """Have large changes, such as an import or a fit, ready before a device asks for them."""
    feed = ChangeFeed.objects.filter(pk=OuterRef("pk"))
    is_current = Exists(feed.filter(uuid=OuterRef("feed_uuid"), revision=OuterRef("bridged_revision")))
    has_steps = Exists(Step.objects.filter(owner=OuterRef("pk"), generation=OuterRef("generation")))
    jobs = Job.objects.filter(kind=JOB_KIND, owner=OuterRef("pk"))
    failed = jobs.filter(status=Job.Status.FAILED, finished_at__gt=timezone.now() - _WAIT_AFTER_FAILURE)
    mirrors = Mirror.objects.filter(~is_current | has_steps, learner__is_active=True)
    for mirror in mirrors.filter(~Exists(jobs.unfinished()), ~Exists(failed)).select_related("learner"):
        if has_work(mirror.learner, mirror):
            start_bridge(mirror.learner)

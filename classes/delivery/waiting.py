"""Finds the pupils whose copies are behind, and starts their jobs."""

from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet

from classes.models import Copy, Share
from classes.people.rights import pupils_of
from core.basics.days import now_ms
from core.jobs.queueing import start_job
from core.models import Job, Membership, User

_WAIT_AFTER_FAILURE = timedelta(hours=1)


def waiting_pupils(share: Share) -> QuerySet[Membership]:
    """Return the pupils who lack the latest version, or a subdeck that is released by now."""
    current = Copy.objects.filter(
        Q(next_release_ms=None) | Q(next_release_ms__gt=now_ms()),
        share=share,
        pupil=OuterRef("user"),
        version__gte=share.version,
    )
    return (
        pupils_of(share.live_group).filter(~Exists(current)).exclude(user=share.live_teacher).order_by("pk")
    )


def queue_update(user: User) -> None:
    if Share.objects.received_by(user).exists():
        start_job(user, "update_class_decks")


def queue_missed_updates(now: datetime) -> None:
    """Start a job for each pupil who is behind, for example because the day of a release has come."""
    delivering = Job.objects.unfinished().filter(kind="deliver_to_class").values_list("arguments", flat=True)
    shares = Share.objects.active().exclude(pk__in=[arguments["share"] for arguments in delivering])
    jobs = Job.objects.filter(kind="update_class_decks")
    failed = jobs.filter(status=Job.Status.FAILED, finished_at__gt=now - _WAIT_AFTER_FAILURE)
    busy = {*jobs.unfinished().values_list("owner", flat=True), *failed.values_list("owner", flat=True)}
    for share in shares.select_related("group", "teacher"):
        for pupil in waiting_pupils(share):
            if pupil.user_id not in busy:
                busy.add(pupil.user_id)
                start_job(pupil.user, "update_class_decks")


def send_again(copy: Copy, *, after_version: int) -> None:
    """Have the pupil's copy take in the notes that changed after this version once more."""
    Copy.objects.filter(pk=copy.pk, version__gt=after_version).update(version=after_version)
    queue_update(copy.pupil)


def is_waiting_for_first_cards(pupil: User) -> bool:
    received = Copy.objects.filter(share=OuterRef("pk"), pupil=pupil, version__gt=0)
    return Share.objects.received_by(pupil).filter(~Exists(received)).exists()

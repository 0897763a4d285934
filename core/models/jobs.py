from typing import Self

from django.conf import settings
from django.db import models

from core.models.base import Owned, OwnedQuerySet


class JobQuerySet(OwnedQuerySet["Job"]):
    def unfinished(self) -> Self:
        return self.filter(status__in=[Job.Status.QUEUED, Job.Status.RUNNING])

    def shown_on_today(self) -> Self:
        return self.filter(
            kind__in=[kind for kind, each in settings.JOB_KINDS.items() if each.get("is_shown_on_today")]
        )

    def ready(self) -> Self:
        """Return the queued jobs that no running job of their owner blocks, oldest first."""
        blocking = Job.objects.filter(
            models.Q(lane=models.OuterRef("lane"), holds_lane=True) | models.Q(kind=models.OuterRef("kind")),
            owner=models.OuterRef("owner"),
            status=Job.Status.RUNNING,
        )
        return self.filter(~models.Exists(blocking), status=Job.Status.QUEUED).order_by("pk")


class Job(Owned):
    """A background job.

    This row holds all of the job's state, and the broker message contains only its id.
    """

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    kind = models.CharField(max_length=32)
    lane = models.CharField(max_length=32, help_text="A user's jobs in one lane run one after another.")
    holds_lane = models.BooleanField(
        default=True, help_text="False while a running job lets the others of its lane run."
    )
    arguments = models.JSONField(default=dict)
    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED)
    progress = models.FloatField(default=0)
    stage = models.CharField(max_length=200, blank=True)
    checkpoint = models.JSONField(default=dict)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)
    cancel_requested = models.BooleanField(default=False)
    attempt = models.PositiveIntegerField(default=0, help_text="Only the latest attempt may write.")
    crashes = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    heartbeat_at = models.DateTimeField(
        null=True, help_text="When the job was last sent to a worker or reported progress."
    )
    finished_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["owner", "lane"],
                condition=models.Q(status="running", holds_lane=True),
                name="job_lane",
            ),
            models.UniqueConstraint(
                fields=["owner", "kind"], condition=models.Q(status="running"), name="job_kind"
            ),
        ]
        indexes = [
            models.Index(fields=["owner", "kind"], name="job_owner"),
            models.Index(fields=["status"], name="job_status"),
        ]

    @property
    def can_cancel(self) -> bool:
        """Whether the owner may cancel the job. Some kinds have to finish."""
        return bool(settings.JOB_KINDS.get(self.kind, {}).get("can_cancel", True))

    @property
    def is_finished(self) -> bool:
        return self.status not in (self.Status.QUEUED, self.Status.RUNNING)

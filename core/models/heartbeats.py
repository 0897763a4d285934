from django.db import models


class Heartbeat(models.Model):
    """Records when the Celery beat scheduler, or any worker of one queue, was last known to be running."""

    role = models.CharField(max_length=16, primary_key=True)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.role

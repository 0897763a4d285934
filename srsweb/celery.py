"""The Celery app, and how its processes show that they are running."""

from datetime import UTC, datetime
from typing import Any

from celery import Celery, beat, bootsteps, signals

app = Celery("srsweb")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()  # Otherwise only the importing thread would know it.


@signals.setup_logging.connect
def keep_logging_as_django_set_it_up(**arguments: Any) -> None:
    """Celery leaves logging alone if this signal has a receiver."""


class WorkerHeartbeat(bootsteps.StartStopStep):
    """Runs while the worker is connected to the broker, even if all of its pool is busy."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    _repeating: Any = None

    def start(self, parent: Any) -> None:
        from core.jobs.heartbeats import EVERY_S, record_heartbeat  # Models cannot be imported yet up there.

        queues = [queue.name for queue in parent.task_consumer.queues]
        record_heartbeat(*queues)
        self._repeating = parent.timer.call_repeatedly(EVERY_S, record_heartbeat, queues)

    def stop(self, parent: Any) -> None:
        if self._repeating:
            self._repeating.cancel()


class HeartbeatScheduler(beat.Scheduler):
    """Keeps no file of last runs: every entry reads what is due from the database."""

    def setup_schedule(self) -> None:
        """Everything runs once at the start, since a server may be stopped again before an interval ends."""
        super().setup_schedule()
        for entry in self.schedule.values():
            entry.last_run_at = datetime.fromtimestamp(0, UTC)

    def tick(self, *arguments: Any, **options: Any) -> Any:
        from core.jobs.heartbeats import BEAT, record_heartbeat

        if (wait_s := super().tick(*arguments, **options)) > 1:  # Not between tasks that are due at once.
            record_heartbeat(BEAT)
        return wait_s


app.steps["consumer"].add(WorkerHeartbeat)

"""The Celery app, and the heartbeats that show that its workers and beat are running."""

from datetime import UTC, datetime
from typing import Any

from celery import Celery, beat, bootsteps, signals

app = Celery("srsweb")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# Without this call, the app would be the current one only in the thread that imported this module.
app.set_default()


@signals.setup_logging.connect
def keep_logging_as_django_set_it_up(**arguments: Any) -> None:
    """Do nothing. Celery skips its own logging setup if this signal has any receiver."""


class WorkerHeartbeat(bootsteps.StartStopStep):
    """Records heartbeats while the worker is connected to the broker, even if its whole pool is busy."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    _repeating: Any = None

    def start(self, parent: Any) -> None:
        # This import needs Django's models, which are not loaded yet when this module is imported.
        from core.jobs.heartbeats import EVERY_S, record_heartbeat

        queues = [queue.name for queue in parent.task_consumer.queues]
        record_heartbeat(*queues)
        self._repeating = parent.timer.call_repeatedly(EVERY_S, record_heartbeat, queues)

    def stop(self, parent: Any) -> None:
        if self._repeating:
            self._repeating.cancel()


class HeartbeatScheduler(beat.Scheduler):
    """A beat scheduler that records heartbeats.

    It does not save the times of last runs to a file, because each periodic task checks the database for work
    that is due.
    """

    def setup_schedule(self) -> None:
        """Make every periodic task due at startup, because the server may be stopped again before a task's
        interval has passed.
        """
        super().setup_schedule()
        for entry in self.schedule.values():
            entry.last_run_at = datetime.fromtimestamp(0, UTC)

    def tick(self, *arguments: Any, **options: Any) -> Any:
        from core.jobs.heartbeats import BEAT, record_heartbeat

        # The wait is short when another task is due immediately. No heartbeat is recorded between such tasks.
        if (wait_s := super().tick(*arguments, **options)) > 1:
            record_heartbeat(BEAT)
        return wait_s


app.steps["consumer"].add(WorkerHeartbeat)

"""Lets a job carry out a recorded action, and continue it after the worker was killed."""

from collections.abc import Callable, Sequence
from typing import TypeVar
from uuid import UUID

from django.db import models
from django.db.models import Q, QuerySet

from core.jobs.running import JobRun
from core.models import Card, Change
from core.text.plain import counted
from core.undo.recording import Recorder
from core.writes.writer import Writer

_Row = TypeVar("_Row", bound=models.Model)


class ResumingRecorder(Recorder):
    """Saves the job's checkpoint in the transaction of each chunk, so that no row is changed twice.

    The action must call `in_chunks` once, with ascending ids. Cards that match `answered_since` are left.
    """

    def __init__(
        self, run: JobRun, now_ms: int, key: UUID, *, stage: str, answered_since: Q | None = None
    ) -> None:
        super().__init__(
            run.user,
            now_ms,
            key=key,
            on_progress=lambda done: run.report(done, stage, must_finish=True),
        )
        self._run, self._answered_since = run, answered_since
        self._checkpoint: dict[str, int] = {"last_id": 0, "count": 0, "left": 0} | run.job.checkpoint

    def in_chunks(
        self, rows: QuerySet[_Row], ids: Sequence[int], work: Callable[[Writer, list[_Row]], int]
    ) -> int:
        checkpoint = self._checkpoint

        def work_and_save_checkpoint(writer: Writer, chunk: list[_Row]) -> int:
            if chunk:
                left = self._answered_among(chunk)
                checkpoint["count"] += work(writer, [row for row in chunk if row.pk not in left])
                checkpoint.update(last_id=chunk[-1].pk, left=checkpoint["left"] + len(left))
                self._run.save_checkpoint(checkpoint)
            return 0

        super().in_chunks(rows, [pk for pk in ids if pk > checkpoint["last_id"]], work_and_save_checkpoint)
        return checkpoint["count"]

    def finish(self, wording: str, count: int, noun: str = "card", *, is_deletion: bool = False) -> Change:
        if left := self._checkpoint["left"]:
            wording += f", and left {counted(left, 'card')} that you answered meanwhile"
        return super().finish(wording, count, noun, is_deletion=is_deletion)

    def _answered_among(self, cards: Sequence[models.Model]) -> set[int]:
        if not self._answered_since:
            return set()
        answered = Card.objects.filter(self._answered_since, pk__in=[card.pk for card in cards])
        return set(answered.values_list("pk", flat=True))

"""Recomputes the study days of imported reviews after an import with the wrong time zone or rollover hour."""

from typing import Any

from core.basics.batches import batches
from core.jobs.queueing import start_job
from core.jobs.running import JobRun
from core.models import Card, Review
from core.writes.chunks import Chunks
from scheduling.card_state.replaying import replay_collection

_ROWS_PER_CHUNK = 2000


def redate_imported_history(run: JobRun) -> dict[str, Any]:
    """Recompute the study days of imported reviews. Answers given on this server keep their study day."""
    user, chunks = run.user, Chunks(run.user)
    day_of = user.calendar.day_of
    run.report(0, "Dating reviews")
    reviews = Review.objects.owned_by(user).filter(key=None).values_list("pk", "at_ms", "study_day")
    moved = [(day_of(at_ms), pk) for pk, at_ms, day in reviews.iterator() if day_of(at_ms) != day]
    for number, batch in enumerate(batches(moved, _ROWS_PER_CHUNK)):
        run.report(0.5 * number * _ROWS_PER_CHUNK / len(moved), "Dating reviews", must_finish=True)
        with chunks.writing() as writer:
            writer.save_values(Review, ["study_day"], batch)
    starts = Card.objects.owned_by(user).values_list("pk", "start_ms").exclude(start_ms=None)
    for batch in batches([(day_of(at_ms or 0), pk) for pk, at_ms in starts], _ROWS_PER_CHUNK):
        with chunks.writing() as writer:
            writer.save_values(Card, ["start_day"], batch)
    replay_collection(user, lambda done: run.report(0.5 + 0.5 * done, "Updating cards", must_finish=True))
    start_job(user, "optimize")
    return {"moved": len(moved)}

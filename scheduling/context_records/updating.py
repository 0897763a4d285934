"""Keeps the records up with live answers and their undoing, at a cost that history does not raise."""

import numpy as np

from core.domain.days import DAY_MS, Day
from core.models import Card, Review
from core.vocabulary import Phase
from core.writes.writer import Writer
from scheduling.context_records.store import CLUSTERS, SNAPSHOT, Kind, RecordStore, queue_rebuild
from scheduling.memory.context import formulas
from scheduling.memory.context.formulas import ReviewMoment
from scheduling.memory.context.records import CLUSTER_SIZES, CardContext
from scheduling.memory.curves import Correction
from scheduling.memory.scheduler import MemoryState, Scheduler
from scheduling.models import ContextRecord, LearnerContext

UNDO_DEPTH = 100  # Further back, undoing has the records rebuilt.


def moment_of(scheduler: Scheduler, state: MemoryState | None, at_ms: int, day: Day) -> ReviewMoment:
    if state is None:
        return ReviewMoment(at_ms / DAY_MS, True, 0, 0.0, 0.0)
    odds = scheduler.blend(state).parts(state.exact_elapsed_days(at_ms))
    return ReviewMoment(at_ms / DAY_MS, False, state.elapsed_days(day), *odds)


def is_followed(
    store: RecordStore, card: Card, scheduler: Scheduler, state: MemoryState | None, phase: int | None
) -> bool:
    """Only cards that were met as new, and that the learner's own weights schedule."""
    return scheduler.fsrs7 is not None and (store.knows(card) if state else phase == Phase.NEW)


def predicted_correction(
    store: RecordStore, card: Card, moment: ReviewMoment, rating: int, duration_ms: int = 0
) -> Correction:
    """What an answer would leave. Without a duration it is taken to be of the usual length."""
    trial = CardContext(*(record.copy() for record in store.context(card)))
    formulas.record_answer(trial, moment, rating, duration_ms)
    return Correction(*trial.card["correction"].tolist())


def follow(
    writer: Writer,
    store: RecordStore,
    card: Card,
    review: Review,
    scheduler: Scheduler,
    before: MemoryState | None,
) -> Correction:
    """Take in a stored answer, and return the tilt that it leaves."""
    store.read([card])
    if not is_followed(store, card, scheduler, before, review.phase_before):
        return Correction()
    state, rating, moment = (
        store.state,
        review.rating or 0,
        moment_of(scheduler, before, review.at_ms, review.study_day),
    )
    if review.at_ms < state.last_ms:
        _give_up_and_rebuild(writer, state)
    if state.is_stale(writer.feed):
        return predicted_correction(store, card, moment, rating, review.duration_ms)

    is_joining = not store.knows(card)
    if is_joining:
        _choose_clusters(store, card)
    places = store.places(card)
    context = CardContext(store.learner, *(store[place] for place in places))
    snapshot = np.array([(review.pk, state.last_ms, *context)], SNAPSHOT)[0]
    for cluster in (context.near, context.wide):
        cluster["members"] += is_joining
    if moment.waited_days:
        formulas.learn(context, moment, formulas.live_features(context, moment), rating)
    formulas.record_answer(context, moment, rating, review.duration_ms)
    state.answers, state.last_ms = state.answers + 1, review.at_ms
    store.save(
        dict(zip(places, context[1:], strict=True)) | {(Kind.UNDO, state.answers % UNDO_DEPTH): snapshot}
    )
    return Correction(*context.card["correction"].tolist())


def unfollow(writer: Writer, card: Card, review: Review) -> None:
    """Put the records back as they were before an answer."""
    if (store := RecordStore.of(writer.user)) is None:
        return None
    state, is_stale = store.state, store.state.is_stale(writer.feed)
    if not is_stale and store[Kind.CARD, card.source_id]["answered"] != review.at_ms / DAY_MS:
        return None  # It was never taken in.
    snapshot = store[Kind.UNDO, state.answers % UNDO_DEPTH]
    if is_stale or snapshot["review"] != review.pk:
        return _give_up_and_rebuild(writer, state)
    store.learner, state.answers, state.last_ms = (
        snapshot["learner"],
        state.answers - 1,
        int(snapshot["last_ms"]),
    )
    store.save(
        {
            place: snapshot[name]
            for place, name in zip(store.places(card), CardContext._fields[1:], strict=True)
        }
    )
    if not snapshot["card"]["answered"]:
        ContextRecord.objects.owned_by(writer.user).filter(kind=Kind.CARD, key=card.source_id).delete()
    return None


def _give_up_and_rebuild(writer: Writer, state: LearnerContext) -> None:
    """The records take answers in order of time, so any other change needs a rebuild from all of history."""
    writer.raise_revision()
    state.outdated_revision = writer.revision
    state.save(update_fields=["outdated_revision"])
    queue_rebuild(writer.user)


def _choose_clusters(store: RecordStore, card: Card) -> None:
    neighbour, clusters = store.neighbour(card), store[Kind.CARD, card.source_id]["clusters"]
    for level, (kind, size) in enumerate(zip(CLUSTERS, CLUSTER_SIZES, strict=True)):
        founder = card.source_id if neighbour is None else int(neighbour["clusters"][level])
        clusters[level] = founder if store[kind, founder]["members"] < size else card.source_id

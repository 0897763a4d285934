"""Updates the context records after each answer or undo, in a time that is independent of history size."""

from itertools import product

import numpy as np

from core.basics.days import DAY_MS
from core.models import Card, Review
from core.vocabulary import Phase
from core.writes.writer import Writer
from scheduling.context_model_stats.rebuilds import queue_rebuild
from scheduling.context_model_stats.store import CLUSTERS, SNAPSHOT, Kind, RecordStore
from scheduling.memory.context import formulas
from scheduling.memory.context.formulas import ReviewMoment
from scheduling.memory.context.records import CLUSTER_SIZES, CardContext
from scheduling.memory.curves import Correction
from scheduling.memory.scheduler import MemoryState, Scheduler
from scheduling.models import ContextRecord

UNDO_DEPTH = 100  # Snapshots are kept for this many answers. Undoing an older answer starts a rebuild.


def is_covered_by_records(
    store: RecordStore, card: Card, scheduler: Scheduler, state: MemoryState | None, phase: int | None
) -> bool:
    """Return whether the context records cover this card.

    They cover a card only if its history starts as a new card and its scheduler has the weights of all
    bases, which only the learner's own parameter sets have.
    """
    return bool(scheduler.others) and (store.has_record(card) if state else phase == Phase.NEW)


def predicted_correction(
    store: RecordStore, card: Card, moment: ReviewMoment, rating: int, duration_ms: int = 0
) -> Correction:
    """Return the correction that this answer would give the card, without changing any record.

    A `duration_ms` of 0 is treated as an answer of typical duration.
    """
    trial = CardContext(*(record.copy() for record in store.context(card)))
    formulas.record_answer(trial, moment, rating, duration_ms)
    return Correction.of(trial.card["correction"].tolist())


def update_records(
    writer: Writer,
    store: RecordStore,
    card: Card,
    review: Review,
    scheduler: Scheduler,
    before: MemoryState | None,
) -> Correction:
    """Add an answer to the context records, and return the card's new correction.

    The caller saves the store, and queues a rebuild if the store then needs one.
    """
    store.read([card])
    if not is_covered_by_records(store, card, scheduler, before, review.phase_before):
        return Correction()
    state, rating = store.state, review.rating or 0
    after = scheduler.after(before, rating, review.at_ms, review.study_day, review.phase_before)
    moment = scheduler.moment_answered(before, after, rating, review.phase_before)
    if review.at_ms < state.last_ms and not store.needs_rebuild:
        _mark_stale(writer, store)
    if state.is_stale(writer.feed):
        return predicted_correction(store, card, moment, rating, review.duration_ms)

    is_joining = not store.has_record(card)
    if is_joining:
        _choose_clusters(store, card)
    record_ids = store.record_ids(card)
    context = CardContext(store.learner, *(store[record_id] for record_id in record_ids))
    snapshot = np.array([(0, state.last_ms, *context)], SNAPSHOT)[0]
    for cluster in (context.near, context.wide):
        cluster["members"] += is_joining
    if moment.waited_days:
        formulas.learn(context, moment, formulas.live_features(context, moment), rating)
    formulas.record_answer(context, moment, rating, review.duration_ms)
    state.answers, state.last_ms = state.answers + 1, review.at_ms
    store.change(dict(zip(record_ids, context[1:], strict=True)))
    store.add_snapshot(state.answers % UNDO_DEPTH, snapshot, review)
    return Correction.of(context.card["correction"].tolist())


def undo_record_update(writer: Writer, card: Card, review: Review) -> None:
    """Restore the context records to their state before this answer, or start a rebuild if that is
    impossible.
    """
    if (store := RecordStore.of(writer.user)) is None:
        return None
    state, is_stale = store.state, store.state.is_stale(writer.feed)
    if not is_stale and store[Kind.CARD, card.source_id]["answered"] != review.at_ms / DAY_MS:
        return None  # The answer was never added to the records.
    snapshot = store[Kind.UNDO, state.answers % UNDO_DEPTH]
    if is_stale or snapshot["review"] != review.pk:
        _mark_stale(writer, store)
        return queue_rebuild(writer.user)
    store.learner, state.answers, state.last_ms = (
        snapshot["learner"],
        state.answers - 1,
        int(snapshot["last_ms"]),
    )
    store.change(
        {
            record_id: snapshot[name]
            for record_id, name in zip(store.record_ids(card), CardContext._fields[1:], strict=True)
        }
    )
    store.save(writer)
    if not snapshot["card"]["answered"]:
        ContextRecord.objects.owned_by(writer.user).filter(kind=Kind.CARD, key=card.source_id).delete()
    return None


def _mark_stale(writer: Writer, store: RecordStore) -> None:
    """Records can only be updated in order of time, so any other change to the history needs a rebuild."""
    writer.raise_revision()
    store.state.outdated_revision, store.needs_rebuild = writer.revision, True
    store.state.save(update_fields=["outdated_revision"])


def _choose_clusters(store: RecordStore, card: Card) -> None:
    """At each level, put the card in its nearest neighbour's cluster, or in a new one if that is full."""
    neighbour, clusters = store.neighbour(card), store[Kind.CARD, card.source_id]["clusters"]
    keys = [card.source_id] + ([] if neighbour is None else neighbour["clusters"].tolist())
    store.fetch(product(CLUSTERS, keys))
    for level, (kind, size) in enumerate(zip(CLUSTERS, CLUSTER_SIZES, strict=True)):
        cluster_key = card.source_id if neighbour is None else int(neighbour["clusters"][level])
        clusters[level] = cluster_key if store[kind, cluster_key]["members"] < size else card.source_id

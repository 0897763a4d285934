"""Rebuilds a learner's context records from their whole history. The learner can study meanwhile."""

from collections.abc import Callable
from typing import Any

import numpy as np
from django.db.models import Max

from core.basics.batches import batches
from core.basics.days import latest_plausible_ms
from core.jobs.running import JobRun
from core.models import Card, Review, User
from core.models.lookups import id_in
from core.vocabulary import Phase
from core.writes.chunks import Chunks
from core.writes.writer import Writer, writing
from scheduling.card_state.history_arrays import load_training_history
from scheduling.card_state.memory_columns import scheduler_for, scheduler_of, start_of
from scheduling.card_state.replaying import histories, replay_collection
from scheduling.context_model_stats.rebuilds import has_context, queue_rebuild
from scheduling.context_model_stats.store import CLUSTERS, Kind, RecordId, RecordStore, write_records
from scheduling.context_model_stats.updating import update_records
from scheduling.memory.context import RECORDS_VERSION
from scheduling.memory.history import History
from scheduling.memory.replay import run_context
from scheduling.models import ContextRecord, LearnerContext

_RECORDS_PER_CHUNK = 900


def rebuild_context_job(run: JobRun) -> dict[str, Any]:
    """Rebuild the records after a late answer or an undo, and replay the cards whose records changed."""
    changed = rebuild_context(
        run.user, lambda done: run.report(done / 2, "Going through your history", must_finish=True)
    )
    # A retry replays all cards, because it cannot know which records the earlier attempt changed.
    only = id_in("source_id", changed) if run.job.attempt == 1 else None
    replay_collection(
        run.user, lambda done: run.report((1 + done) / 2, "Updating cards", must_finish=True), only=only
    )
    return {}


def rebuild_everything(user: User, on_progress: Callable[[float], None]) -> None:
    """Rebuild the context records and replay all cards, as is needed after a change of weights."""
    rebuild_context(user, lambda done: on_progress(done / 2))
    replay_collection(user, lambda done: on_progress((1 + done) / 2))


def rebuild_context(user: User, on_progress: Callable[[float], None]) -> list[int]:
    """Rebuild the context records, and return the source ids of the cards whose records changed."""
    on_progress(0)
    with writing(user) as writer:
        user = writer.user
        if not has_context(user):
            LearnerContext.objects.filter(learner=user).delete()
            ContextRecord.objects.owned_by(user).delete()
            return []
        # A new row has version 0, which means not built yet, so answers do not read it.
        began = writer.revision
        LearnerContext.objects.update_or_create(learner=user, defaults={"outdated_revision": began})
        writer.raise_revision()
        last_id = Review.objects.aggregate(last=Max("pk", default=0))["last"]
    history = _covered_history(user, last_id)
    run = run_context(scheduler_of(user.active_parameters), history)
    tables = zip((Kind.CARD, Kind.NOTE, *CLUSTERS), (run.cards, run.notes, *run.clusters), strict=True)
    values: dict[RecordId, bytes] = {
        (kind, key): record.tobytes()
        for kind, table in tables
        for key, record in zip(table.ids.tolist(), table.records, strict=False)
    }
    learner, last_ms = run.learner.tobytes(), int(history.at_ms.max(initial=0))
    del history, run, tables  # They take hundreds of megabytes for a large collection.
    changed = _write(user, values, on_progress)

    with writing(user) as writer:
        state = LearnerContext.objects.get(learner=user)
        state.version, state.record, state.built_revision = RECORDS_VERSION, learner, began
        state.last_ms, state.answers = last_ms, 0
        # If history or weights changed during this rebuild, then that change has queued another one.
        if not state.is_stale(writer.feed):
            state.save()
            writer.raise_revision()  # A web process may have kept the stale records.
            changed += _catch_up(writer, began, last_id)
    return changed


def _covered_history(user: User, last_id: int) -> History:
    """Return the answers up to review `last_id` that the context records cover.

    A card is left out if its history does not start as a new card, if its preset ignores that start, or if
    its preset has pinned weights.
    """
    history = load_training_history(user)
    pinned = Card.objects.owned_by(user).filter(deck__preset__pinned_parameters__isnull=False)
    is_pinned = np.isin(history.card, list(pinned.values_list("source_id", flat=True)))
    is_covered = (
        (history.phase[history.first_row] == Phase.NEW)
        & ~is_pinned
        & (history.review_id <= last_id)
        # After a review that is dated in the future, every new answer would be out of order.
        & (history.at_ms <= latest_plausible_ms())
    )
    return history.select(is_covered)


def _write(user: User, values: dict[RecordId, bytes], on_progress: Callable[[float], None]) -> list[int]:
    """Make the stored records equal `values`, and return the source ids of the changed cards."""
    rows, chunks, outdated = ContextRecord.objects.owned_by(user), Chunks(user), {}
    for pk, kind, key, value in rows.values_list("pk", "kind", "key", "value").iterator():
        if (kind, key) not in values:
            outdated[pk] = kind, key
        elif values[kind, key] == bytes(value):
            del values[kind, key]
    for ids in batches(outdated, _RECORDS_PER_CHUNK):
        with chunks.writing():
            rows.filter(pk__in=ids).delete()
    for done, batch in chunks.batches(list(values.items()), _RECORDS_PER_CHUNK):
        on_progress(done)
        with chunks.writing() as writer:
            write_records(writer, dict(batch))
    return [key for kind, key in (*outdated.values(), *values) if kind == Kind.CARD]


def _catch_up(writer: Writer, began: int, last_id: int) -> list[int]:
    """Add the answers given during the rebuild to the records, and return their cards' source ids."""
    user = writer.user
    answers = (
        Review.objects.owned_by(user)
        .answers()
        .filter(revision__gt=began, pk__gt=last_id, card__deck__isnull=False)
    )
    reviews = list(answers.select_related("card__deck__preset__pinned_parameters").order_by("at_ms"))
    events, store = histories([review.card_id for review in reviews]), RecordStore.of(user)
    assert store
    for review in reviews:
        card, scheduler = review.card, scheduler_for(user, review.card.live_deck.preset)
        earlier = [event for event in events[card.pk] if event.at_ms < review.at_ms]
        before = None if review.phase_before == Phase.NEW else scheduler.replay(earlier, start_of(card))
        update_records(writer, store, card, review, scheduler, before)
    store.save(writer)
    if store.needs_rebuild:
        queue_rebuild(user)
    return [review.card.source_id for review in reviews]

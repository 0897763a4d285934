"""Keeps the records up with live answers and their undoing, at a cost that history does not raise."""

import numpy as np

from core.days import DAY_MS, Day
from core.models import Card, Review, User
from core.vocabulary import Phase
from scheduling.context.store import CIRCLES, SNAPSHOT, Kind, Store, mark_stale
from scheduling.memory.context import scene as formulas
from scheduling.memory.context.records import CIRCLE_SIZES, Scene
from scheduling.memory.context.scene import Moment
from scheduling.memory.curves import Tilt
from scheduling.memory.trace import Scheduler, Trace
from scheduling.models import ContextRecord

UNDO_DEPTH = 100  # Further back, undoing has the records rebuilt.


def moment_of(scheduler: Scheduler, trace: Trace | None, at_ms: int, day: Day) -> Moment:
    if trace is None:
        return Moment(at_ms / DAY_MS, True, 0, 0.0, 0.0)
    odds = scheduler.blend(trace).parts(trace.exact_days_before(at_ms))
    return Moment(at_ms / DAY_MS, False, trace.days_before(day), *odds)


def is_followed(
    store: Store, card: Card, scheduler: Scheduler, trace: Trace | None, phase: int | None
) -> bool:
    """Only cards that were met as new, and that the learner's own weights schedule."""
    return scheduler.seven is not None and (store.knows(card) if trace else phase == Phase.NEW)


def foreseen_tilt(store: Store, card: Card, moment: Moment, rating: int, duration_ms: int = 0) -> Tilt:
    """What an answer would leave. Without a duration it is taken to be of the usual length."""
    trial = Scene(*(record.copy() for record in store.scene(card)))
    formulas.absorb(trial, moment, rating, duration_ms)
    return Tilt(*trial.card["tilt"].tolist())


def follow(store: Store, card: Card, review: Review, scheduler: Scheduler, before: Trace | None) -> Tilt:
    """Take in a stored answer, and return the tilt that it leaves. Needs the user's lock."""
    store.read([card])
    if not is_followed(store, card, scheduler, before, review.phase_before):
        return Tilt()
    state, rating, moment = (
        store.state,
        review.rating or 0,
        moment_of(scheduler, before, review.at_ms, review.study_day),
    )
    if review.at_ms < state.last_ms:
        state.is_stale = True
        mark_stale(review.owner)
    if state.is_stale:
        return foreseen_tilt(store, card, moment, rating, review.duration_ms)

    is_joining = not store.knows(card)
    if is_joining:
        _choose_circles(store, card)
    places = store.places(card)
    scene = Scene(store.learner, *(store[place] for place in places))
    snapshot = np.array([(review.pk, state.last_ms, *scene)], SNAPSHOT)[0]
    for circle in (scene.near, scene.wide):
        circle["members"] += is_joining
    if moment.waited_days:
        formulas.learn(scene, moment, formulas.live_features(scene, moment), rating)
    formulas.absorb(scene, moment, rating, review.duration_ms)
    state.answers, state.last_ms = state.answers + 1, review.at_ms
    store.save(
        dict(zip(places, scene[1:], strict=True)) | {(Kind.UNDO, state.answers % UNDO_DEPTH): snapshot}
    )
    return Tilt(*scene.card["tilt"].tolist())


def unfollow(user: User, card: Card, review: Review) -> None:
    """Put the records back as they were before an answer. Needs the user's lock."""
    if (store := Store.of(user)) is None:
        return None
    state = store.state
    if not state.is_stale and store[Kind.CARD, card.source_id]["answered"] != review.at_ms / DAY_MS:
        return None  # It was never taken in.
    snapshot = store[Kind.UNDO, state.answers % UNDO_DEPTH]
    if state.is_stale or snapshot["review"] != review.pk:
        return mark_stale(user)
    store.learner, state.answers, state.last_ms = (
        snapshot["learner"],
        state.answers - 1,
        int(snapshot["last_ms"]),
    )
    store.save(
        {place: snapshot[name] for place, name in zip(store.places(card), Scene._fields[1:], strict=True)}
    )
    if not snapshot["card"]["answered"]:
        ContextRecord.objects.owned_by(user).filter(kind=Kind.CARD, key=card.source_id).delete()
    return None


def _choose_circles(store: Store, card: Card) -> None:
    neighbour, circles = store.neighbour(card), store[Kind.CARD, card.source_id]["circles"]
    for level, (kind, size) in enumerate(zip(CIRCLES, CIRCLE_SIZES, strict=True)):
        founder = card.source_id if neighbour is None else int(neighbour["circles"][level])
        circles[level] = founder if store[kind, founder]["members"] < size else card.source_id

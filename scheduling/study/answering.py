"""Recording an answer: the one write path for pages and the API."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet

from core.domain.days import DAY_S
from core.domain.errors import Conflict, InvalidInput
from core.models import Card, Deck, HistoryEdition, Review, User
from core.prepared import prepared
from core.vocabulary import Phase, Rating, ReviewKind
from core.writes.chunks import locked
from scheduling.card_state.columns import (
    memory_state_of,
    parameters_in_force,
    scheduler_for,
    scheduler_of,
    set_memory_state,
    start_of,
)
from scheduling.card_state.replaying import histories, replayed_now
from scheduling.card_state.searching import cards_to_study
from scheduling.context_records.store import RecordStore, mark_stale
from scheduling.context_records.updating import follow
from scheduling.intervals.next_states import NextStates, NextStatesCalculator, read_next_states
from scheduling.intervals.transitions import schedule_after
from scheduling.memory.scheduler import MemoryState
from scheduling.models import Practice
from scheduling.study.consequences import apply_consequences

CLOCK_SKEW_MS = 300_000


@dataclass(frozen=True)
class Answer:
    rating: Rating
    key: UUID
    version: int
    duration_ms: int = 0
    answered_at_ms: int | None = None  # Given if it waited in an outbox.
    offer: str = ""
    practice: Practice | None = None


def answer_card(user: User, card_id: int, answer: Answer, *, now_ms: int) -> Review:
    """Record one answer. Sending the same key again returns the review already stored."""
    with locked(user) as user:
        if stored := _reviews_with_key(user.pk, answer.key.hex):
            return stored[0]
        waited = answer.answered_at_ms is not None
        # An answer that waited was given before the card was deleted, and comes back with it.
        if not (card := cards_to_study(user, [card_id], even_deleted=waited).get(card_id)):
            raise Card.DoesNotExist
        counts = answer.practice is None or answer.practice.reschedules
        if card.live_deck.mode == Deck.Mode.READING:
            raise InvalidInput("rating", "Cards in a reading deck are not graded.")
        if counts and not waited and answer.version != card.version:
            raise Conflict("This card has changed since it was shown, perhaps on another device.")

        at_ms, later = _place_in_history(card, answer.answered_at_ms, now_ms)
        review = Review(
            owner=user,
            card=card,
            kind=ReviewKind.ANSWER if counts else ReviewKind.PRACTICE,
            key=answer.key,
            rating=answer.rating,
            at_ms=at_ms,
            study_day=user.calendar.day_of(at_ms),
            duration_ms=min(answer.duration_ms, card.live_deck.preset.answer_cap_s * 1000),
            ahead=False,
            undone=False,
        )
        if not counts:
            review.phase_before = card.phase
            review.save()
            return review
        if answer.practice:
            review.ahead = card.phase == Phase.REVIEW and (card.due_day or 0) > review.study_day
        lapses = card.lapses
        if later or at_ms <= (card.start_ms or -1):
            _insert_late(user, card, review, later)
        else:
            _predict(user, card, review, memory_state_of(card))
            _apply(user, card, review, read_next_states(answer.offer, card), RecordStore.of(user))
        if consequences := apply_consequences(card, review, lapsed=card.lapses > lapses):
            review.before = (review.before or {}) | consequences
            review.save(update_fields=["before"])
        card.version += 1
        card.save(update_fields=[*Card.SCHEDULE_FIELDS, *Card.MEMORY_FIELDS, "suspended", "version"])
        return review


@prepared
def _reviews_with_key(user_id: int, key: str) -> QuerySet[Review]:
    return Review.objects.owned_by(user_id).filter(key=key)


@prepared
def _reviews_since(card_id: int, at_ms: int) -> QuerySet[Review]:
    return Review.objects.filter(card=card_id, at_ms__gte=at_ms).order_by("at_ms")


def _place_in_history(card: Card, answered_at_ms: int | None, now_ms: int) -> tuple[int, list[Review]]:
    """An instant that no other row of the card has, and the later rows that changed the card."""
    if answered_at_ms is not None and answered_at_ms > now_ms + CLOCK_SKEW_MS:
        raise InvalidInput("answered_at", "This time is in the future.")
    at_ms = now_ms if answered_at_ms is None else min(answered_at_ms, now_ms)
    rows = _reviews_since(card.pk, at_ms)
    for row in rows:
        if row.at_ms == at_ms or answered_at_ms is None:  # An answer given now is the latest.
            at_ms = row.at_ms + 1
    return at_ms, [
        row
        for row in rows
        if row.at_ms > at_ms and not row.undone and row.kind not in (ReviewKind.PRACTICE, ReviewKind.ACCESS)
    ]


def _predict(user: User, card: Card, review: Review, state: MemoryState | None) -> None:
    if state:
        review.parameters = parameters_in_force(user, card.live_deck.preset)
        review.predicted = scheduler_of(review.parameters).predicted(state, review.at_ms, review.study_day)


def _apply(
    user: User, card: Card, review: Review, offer: NextStates | None = None, store: RecordStore | None = None
) -> None:
    """Move the card on by one answer, and save the review with what it did."""
    offer = offer or NextStatesCalculator(user, [card], review.at_ms, review.study_day).offer(card)
    rating = Rating(review.rating or 0)
    review.before = (review.before or {}) | {
        "card": {name: getattr(card, name) for name in Card.SCHEDULE_FIELDS}
    }
    review.phase_before, review.interval_before_s = card.phase, scheduled_wait_s(card)
    review.desired_retention = offer.desired_retention

    scheduler, before = scheduler_for(user, card.live_deck.preset), memory_state_of(card)
    set_memory_state(
        card, scheduler, after := scheduler.after(before, rating, review.at_ms, review.study_day)
    )
    card.schedule = schedule_after(
        card.schedule, rating, offer.outcomes[rating], at_ms=review.at_ms, calendar=user.calendar
    )
    review.interval_after_s = scheduled_wait_s(card)
    review.save()
    if store:
        set_memory_state(
            card, scheduler, after._replace(correction=follow(store, card, review, scheduler, before))
        )


def _insert_late(user: User, card: Card, review: Review, later: list[Review]) -> None:
    """Put an answer where it belongs in time. The predictions that later answers logged stay as logged."""
    mark_stale(user)
    HistoryEdition.renew(user.pk)
    scheduler, start = scheduler_for(user, card.live_deck.preset), start_of(card)
    earlier = [event for event in histories([card.pk])[card.pk] if event.at_ms < review.at_ms]
    before_start = start is not None and review.at_ms <= start.at_ms
    state = None if before_start else scheduler.replay(earlier, start)
    _predict(user, card, review, state)

    if not before_start and all(
        row.kind == ReviewKind.ANSWER and "card" in (row.before or {}) for row in later
    ):
        restore(card, later[0])
        set_memory_state(card, scheduler, None if card.phase == Phase.NEW else state)
        for row in (review, *later):
            _apply(user, card, row)
    else:  # The schedule comes from an import or was set by hand, and stands.
        review.phase_before = Phase.REVIEW if state or before_start else Phase.NEW
        review.save()
        set_memory_state(card, scheduler, replayed_now(user, card))


def restore(card: Card, review: Review) -> list[str]:
    """Give the card the columns that it had before the review, and name them."""
    columns = (review.before or {}).get("card", {})
    for name, value in columns.items():
        setattr(card, name, value)
    return list(columns)


def scheduled_wait_s(card: Card) -> int:
    """How long the card was meant to wait after its last answer."""
    if card.phase == Phase.REVIEW:
        return card.interval_days * DAY_S
    if card.due_ms is not None and card.last_answer_ms is not None:
        return max(0, card.due_ms - card.last_answer_ms) // 1000
    if card.due_day is not None and card.last_answer_day is not None:
        return max(0, card.due_day - card.last_answer_day) * DAY_S
    return 0

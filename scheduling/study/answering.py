"""Records an answer. Pages and the API both call `answer_card`."""

from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from core.basics.days import CLOCK_SKEW_MS
from core.basics.errors import Conflict, InvalidInput
from core.models import Card, Preset, Review, User
from core.vocabulary import Phase, Rating, ReviewKind
from core.writes.writer import Writer, writing
from scheduling.card_state.memory_columns import (
    memory_state_of,
    parameters_in_force,
    scheduler_for,
    scheduler_of,
    set_memory_state,
    start_of,
)
from scheduling.card_state.replaying import histories, replayed, replayed_now
from scheduling.context_model_stats.store import queue_rebuild
from scheduling.context_model_stats.updating import update_records
from scheduling.intervals.next_states import NextStates, NextStatesCalculator, read_next_states
from scheduling.intervals.transitions import schedule_after
from scheduling.learner_settings import LearnerSettings
from scheduling.memory.scheduler import MemoryState
from scheduling.models import Practice
from scheduling.study.leeches import mark_if_leech
from scheduling.study.sibling_burying import bury_siblings

_APPLIED_FIELDS = (
    *(f"{name}_before" for name in Card.SCHEDULE_FIELDS),
    "interval_before_s",
    "interval_after_s",
    "desired_retention",
)


@dataclass(frozen=True)
class Answer:
    rating: Rating
    key: UUID
    version: int
    duration_ms: int = 0
    answered_at_ms: int | None = None  # The client gives this if the answer had to wait before it was sent.
    signed_next_states: str = ""
    practice: Practice | None = None

    @property
    def reschedules(self) -> bool:
        return self.practice is None or self.practice.reschedules


class Answered(NamedTuple):
    review: Review
    settings: LearnerSettings  # These were loaded for the answer, and the rest of the request can use them.


def answer_card(user: User, card_id: int, answer: Answer, *, now_ms: int) -> Answered:
    """Record one answer. Sending the same key again returns the review already stored."""
    with writing(user) as writer:
        settings = LearnerSettings(writer.user)
        sent_before = Review.objects.filter(owner=user, key=answer.key)
        review = (
            sent_before.get() if sent_before.exists() else _record(writer, settings, card_id, answer, now_ms)
        )
        return Answered(review, settings)


def _record(writer: Writer, settings: LearnerSettings, card_id: int, answer: Answer, now_ms: int) -> Review:
    user, card = writer.user, settings.card(card_id)
    sent_late = answer.answered_at_ms is not None
    # An answer that was sent late may have been given before the card was deleted. It is saved, because the
    # deletion may be undone, and because the models learn from it.
    if card is None and sent_late:
        return _add_to_history(writer, Card.objects.owned_by(user).get(pk=card_id), answer, now_ms)
    if card is None or (card.deleted_ms is not None and not sent_late):
        raise Card.DoesNotExist
    if card.live_deck.is_reading:
        raise InvalidInput("rating", "Cards in a reading deck are not graded.")
    if answer.reschedules and not sent_late and answer.version != card.version:
        raise Conflict("This card has changed since it was shown, perhaps on another device.")

    at_ms, later = _place_in_history(card, answer.answered_at_ms, now_ms)
    review = _new_review(user, card, answer, at_ms, card.live_deck.preset)
    if not answer.reschedules:
        return writer.create(review)
    if max(card.last_answer_ms or 0, card.start_ms or 0) > now_ms + CLOCK_SKEW_MS:
        _leave_out_the_future(writer, card, review, now_ms)
    if answer.practice:
        review.ahead = card.phase == Phase.REVIEW and (card.due_day or 0) > review.study_day

    lapses_before = card.lapses
    if later or at_ms <= (card.start_ms or -1):
        _insert_late(writer, settings, card, review, later)
    else:
        _append(writer, settings, card, review, read_next_states(answer.signed_next_states, card))
    bury_siblings(writer, card, review)
    if card.lapses > lapses_before:
        mark_if_leech(writer, card, review)
    writer.save(card, [*Card.SCHEDULE_FIELDS, *Card.MEMORY_FIELDS, "suspended"])
    return review


def _new_review(user: User, card: Card, answer: Answer, at_ms: int, preset: Preset) -> Review:
    return Review(
        owner=user,
        card=card,
        kind=ReviewKind.ANSWER if answer.reschedules else ReviewKind.PRACTICE,
        key=answer.key,
        rating=answer.rating,
        at_ms=at_ms,
        study_day=user.calendar.day_of(at_ms),
        duration_ms=min(answer.duration_ms, preset.answer_cap_s * 1000),
        phase_before=card.phase,
        ahead=False,
        undone=False,
    )


def _add_to_history(writer: Writer, card: Card, answer: Answer, now_ms: int) -> Review:
    """Save an answer to a card that has lost its note and deck, and so has no schedule to update."""
    at_ms, _ = _place_in_history(card, answer.answered_at_ms, now_ms)
    writer.mark_history_rewritten()
    queue_rebuild(writer.user)
    return writer.create(_new_review(writer.user, card, answer, at_ms, Preset()))


def _leave_out_the_future(writer: Writer, card: Card, review: Review, now_ms: int) -> None:
    """Give the card the memory state that it has without the reviews that a wrong clock has dated ahead."""
    if (card.start_ms or 0) > now_ms + CLOCK_SKEW_MS:
        writer.assign(card, start_ms=review.at_ms - 1, start_day=review.study_day)
    scheduler = scheduler_for(writer.user, card.live_deck.preset)
    past = [event for event in histories([card.pk])[card.pk] if event.at_ms <= now_ms + CLOCK_SKEW_MS]
    set_memory_state(card, scheduler, replayed(scheduler, card, past))


def _place_in_history(card: Card, answered_at_ms: int | None, now_ms: int) -> tuple[int, list[Review]]:
    """Return a time for the answer that no other review of the card has, and the reviews after that time.

    Undone reviews, practice answers and accesses are left out, because they do not affect the schedule. So
    are reviews that a wrong clock has dated in the future.
    """
    if answered_at_ms is not None and answered_at_ms > now_ms + CLOCK_SKEW_MS:
        raise InvalidInput("answered_at", "This time is in the future.")
    at_ms = now_ms if answered_at_ms is None else min(answered_at_ms, now_ms)
    since = Review.objects.filter(card=card, at_ms__gte=at_ms, at_ms__lte=now_ms + CLOCK_SKEW_MS)
    # There are usually no such rows, and asking whether any exist is faster than asking for every column.
    rows = list(since.order_by("at_ms")) if since.exists() else []
    for row in rows:
        if row.at_ms == at_ms or answered_at_ms is None:  # An answer without a time is always the latest.
            at_ms = row.at_ms + 1
    return at_ms, [
        row
        for row in rows
        if row.at_ms > at_ms and not row.undone and row.kind not in (ReviewKind.PRACTICE, ReviewKind.ACCESS)
    ]


def _append(
    writer: Writer, settings: LearnerSettings, card: Card, review: Review, next_states: NextStates | None
) -> None:
    """Save an answer that is the card's latest, which is the usual case."""
    scheduler, before = scheduler_for(writer.user, card.live_deck.preset), memory_state_of(card)
    _log_prediction(writer.user, card, review, before)
    after = _apply(settings, card, review, next_states)
    writer.create(review)
    if store := settings.context_records:
        correction = update_records(writer, store, card, review, scheduler, before)
        set_memory_state(card, scheduler, scheduler.corrected(after, correction))


def _insert_late(
    writer: Writer, settings: LearnerSettings, card: Card, review: Review, later: list[Review]
) -> None:
    """Save an answer that was given before other reviews of its card. Their logged predictions stay."""
    user = writer.user
    writer.mark_history_rewritten()
    queue_rebuild(user)
    scheduler, start = scheduler_for(user, card.live_deck.preset), start_of(card)
    earlier = [event for event in histories([card.pk])[card.pk] if event.at_ms < review.at_ms]
    before_start = start is not None and review.at_ms <= start.at_ms
    state = None if before_start else scheduler.replay(earlier, start)
    _log_prediction(user, card, review, state)

    if before_start or not all(row.has_schedule_before for row in later):
        # The schedule was imported, so it stays. Only the memory state is rebuilt.
        review.phase_before = Phase.REVIEW if state or before_start else Phase.NEW
        writer.create(review)
        set_memory_state(card, scheduler, replayed_now(user, card))
        return

    # The card goes back to its schedule before the later reviews, and all answers are applied in order, up to
    # the first reset or due date set by hand. Automatic moves did not know of this answer, and are undone.
    by_hand = next((row for row in later if row.kind in (ReviewKind.RESET, ReviewKind.SET_DUE)), None)
    redone, present = later[: later.index(by_hand)] if by_hand else later, card.schedule
    answers = [row for row in redone if row.kind == ReviewKind.ANSWER]
    card.schedule = later[0].schedule_before
    set_memory_state(card, scheduler, None if card.phase == Phase.NEW else state)
    for row in (review, *answers):
        _apply(settings, card, row)
    writer.create(review)
    writer.save_many(answers, _APPLIED_FIELDS)
    writer.update(Review.objects.filter(pk__in=[row.pk for row in redone if row not in answers]), undone=True)
    if by_hand:
        # The schedule that was set by hand stays. Undoing that will bring back the schedule of this answer.
        before = Review.before_columns(card, Card.SCHEDULE_FIELDS)
        writer.assign(by_hand, **before, interval_before_s=card.scheduled_wait_s)
        card.schedule = present
        set_memory_state(card, scheduler, replayed_now(user, card))


def _log_prediction(user: User, card: Card, review: Review, state: MemoryState | None) -> None:
    if state:
        review.parameters = parameters_in_force(user, card.live_deck.preset)
        review.predicted = scheduler_of(review.parameters).predicted(state, review.at_ms, review.study_day)


def _apply(
    settings: LearnerSettings, card: Card, review: Review, next_states: NextStates | None = None
) -> MemoryState:
    """Update the card for one answer, fill in the review's `_APPLIED_FIELDS`, and return the memory state."""
    user, rating = settings.user, Rating(review.rating or 0)
    if next_states is None:
        next_states = NextStatesCalculator(settings, [card], review.at_ms, review.study_day).next_states(card)
    vars(review).update(Review.before_columns(card, Card.SCHEDULE_FIELDS))
    review.interval_before_s, review.desired_retention = card.scheduled_wait_s, next_states.desired_retention

    scheduler = scheduler_for(user, card.live_deck.preset)
    after = scheduler.after(memory_state_of(card), rating, review.at_ms, review.study_day, card.phase)
    set_memory_state(card, scheduler, after)
    card.schedule = schedule_after(
        card.schedule, rating, next_states.outcomes[rating], at_ms=review.at_ms, calendar=user.calendar
    )
    review.interval_after_s = card.scheduled_wait_s
    return after

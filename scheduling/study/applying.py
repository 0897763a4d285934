"""Applies one answer to a card in memory. Nothing here is saved."""

from core.models import Card, Review, User
from core.vocabulary import Rating
from scheduling.card_state.memory_columns import memory_state_of, parameters_in_force, set_memory_state
from scheduling.intervals.next_states import NextStates, NextStatesCalculator
from scheduling.intervals.transitions import schedule_after
from scheduling.memory.scheduler import MemoryState, Scheduler

APPLIED_FIELDS = (
    *(f"{name}_before" for name in Card.SCHEDULE_FIELDS),
    "interval_before_s",
    "interval_after_s",
    "desired_retention",
)


def apply_answer(
    user: User,
    calculator: NextStatesCalculator,
    card: Card,
    review: Review,
    next_states: NextStates | None = None,
) -> MemoryState:
    """Update the card, fill in the review's `APPLIED_FIELDS`, and return the new memory state."""
    rating, scheduler = Rating(review.rating or 0), calculator.scheduler(card)
    next_states = next_states or calculator.next_states_for(card, review.at_ms, rating)
    vars(review).update(Review.before_columns(card, Card.SCHEDULE_FIELDS))
    review.interval_before_s, review.desired_retention = card.scheduled_wait_s, next_states.desired_retention

    after = scheduler.after(memory_state_of(card), rating, review.at_ms, review.study_day, card.phase)
    set_memory_state(card, scheduler, after)
    card.schedule = schedule_after(
        card.schedule, rating, next_states.outcomes[rating], at_ms=review.at_ms, calendar=user.calendar
    )
    review.interval_after_s = card.scheduled_wait_s
    return after


def log_prediction(
    user: User, scheduler: Scheduler, card: Card, review: Review, before: MemoryState | None
) -> None:
    if before:
        review.parameters = parameters_in_force(user, card.live_deck.preset)
        review.predicted = scheduler.predicted(before, review.at_ms, review.study_day)

"""Inserts answers that were given before other reviews of their card. Logged predictions stay as they are."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from core.models import Card, Review
from core.vocabulary import Phase, ReviewKind
from core.writes.writer import Writer
from scheduling.card_state.memory_columns import memory_state_of, set_memory_state, start_of
from scheduling.card_state.replaying import histories, replayed_now
from scheduling.intervals.next_states import NextStatesCalculator
from scheduling.memory.scheduler import Event
from scheduling.study.applying import APPLIED_FIELDS, apply_answer, log_prediction
from scheduling.study.leeches import mark_if_leech

_BY_HAND = (ReviewKind.RESET, ReviewKind.SET_DUE)


def reviews_after(at_ms: int, stored: Sequence[Review]) -> list[Review]:
    """Return the later reviews that affect the schedule. Undone ones, practice and accesses do not."""
    ignored = (ReviewKind.PRACTICE, ReviewKind.ACCESS)
    return [row for row in stored if row.at_ms > at_ms and not row.undone and row.kind not in ignored]


def is_late(card: Card, at_ms: int, stored: Sequence[Review]) -> bool:
    return at_ms <= (card.start_ms or -1) or bool(reviews_after(at_ms, stored))


def insert_late_answers(
    writer: Writer,
    calculator: NextStatesCalculator,
    card: Card,
    answers: Sequence[Review],
    stored: Sequence[Review],
) -> None:
    """Save late answers to one card, and update the card, which the caller saves.

    `stored` holds the card's reviews from the first answer's time on. Both lists are in order of time.
    """
    writer.mark_history_rewritten()
    # An imported schedule stays, and so does one that was set by hand. Answers on both sides of such a
    # review are therefore inserted separately. Usually there is none, and the card is replayed once.
    fixed = [row.at_ms for row in reviews_after(-1, stored) if _fixes_schedule(row)] + [card.start_ms or -1]
    for _, group in groupby(answers, lambda answer: sum(answer.at_ms <= at_ms for at_ms in fixed)):
        together = list(group)
        later = reviews_after(together[0].at_ms, stored)
        if together[0].at_ms <= (card.start_ms or -1) or not all(row.has_schedule_before for row in later):
            _add_before_import(writer, calculator, card, together)
        else:
            _apply_again(writer, calculator, card, together, later)


def _fixes_schedule(row: Review) -> bool:
    return row.kind in _BY_HAND or not row.has_schedule_before


def _add_before_import(
    writer: Writer, calculator: NextStatesCalculator, card: Card, answers: list[Review]
) -> None:
    """The schedule was imported after these answers, so it stays. Only the memory state is rebuilt."""
    scheduler, start, events = calculator.scheduler(card), start_of(card), histories([card.pk])[card.pk]
    for answer in answers:
        is_before_start = start is not None and answer.at_ms <= start.at_ms
        earlier = sorted(event for event in events if event.at_ms < answer.at_ms)
        state = None if is_before_start else scheduler.replay(earlier, start)
        log_prediction(writer.user, scheduler, card, answer, state)
        answer.phase_before = Phase.REVIEW if state or is_before_start else Phase.NEW
        events.append(Event(answer.at_ms, answer.study_day, answer.kind, answer.rating, answer.phase_before))
    writer.add_answers(answers)
    set_memory_state(card, scheduler, replayed_now(writer.user, card))


def _apply_again(
    writer: Writer, calculator: NextStatesCalculator, card: Card, answers: list[Review], later: list[Review]
) -> None:
    """Put the card back to its schedule before the later reviews, and apply all answers in order.

    That ends at the first reset or due date that was set by hand. Automatic moves of the due date did not
    know of the new answers, so they are undone.
    """
    user, scheduler, present = writer.user, calculator.scheduler(card), card.schedule
    by_hand = next((row for row in later if row.kind in _BY_HAND), None)
    redone = later[: later.index(by_hand)] if by_hand else later
    stored_answers = [row for row in redone if row.kind == ReviewKind.ANSWER]
    moves = [row for row in redone if row.kind != ReviewKind.ANSWER]

    earlier = [event for event in histories([card.pk])[card.pk] if event.at_ms < answers[0].at_ms]
    card.schedule = later[0].schedule_before
    state = None if card.phase == Phase.NEW else scheduler.replay(earlier, start_of(card))
    set_memory_state(card, scheduler, state)
    latest_new = answers[0]
    for row in sorted([*answers, *stored_answers], key=attrgetter("at_ms")):
        if row.pk is None:
            latest_new = row
            log_prediction(user, scheduler, card, row, memory_state_of(card))
        lapses_before = max(card.lapses, present.lapses)
        apply_answer(user, calculator, card, row)
        if card.lapses > lapses_before and not by_hand:
            mark_if_leech(writer, card, latest_new)
    writer.add_answers(answers)
    writer.save_many(stored_answers, APPLIED_FIELDS)
    for move in moves:
        move.undone = True
    writer.save_many(moves, ["undone"])
    if by_hand:
        # The schedule that was set by hand stays. Undoing that will bring back the schedule of these answers.
        before = Review.before_columns(card, Card.SCHEDULE_FIELDS)
        writer.assign(by_hand, **before, interval_before_s=card.scheduled_wait_s)
        card.schedule = present
        set_memory_state(card, scheduler, replayed_now(user, card))

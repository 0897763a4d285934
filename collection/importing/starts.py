"""Estimates the starting memory state of a card that was imported without its first reviews."""

from collection.formats.anki.revlog import STARTING_EASE
from collection.formats.records import CardRecord, ReviewRecord, StoredMemory
from core.basics.days import DAY_S, StudyCalendar
from core.vocabulary import Phase, ReviewKind
from scheduling.memory.models.fsrs import Memory
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.scheduler import MemoryState

# With FSRS enabled, Anki's review log stores the difficulty in the ease column, scaled from 100 to 1100.
_HIGHEST_CODED_DIFFICULTY = 1100


def starting_state(
    card: CardRecord, model: Fsrs6, *, retention: float, calendar: StudyCalendar, now_ms: int
) -> MemoryState | None:
    def from_sm2(ease: int | None, interval_days: float) -> Memory:
        memory = model.memory_from_sm2((ease or STARTING_EASE) / 1000, interval_days, retention)
        if ease and ease <= _HIGHEST_CODED_DIFFICULTY:
            return memory._replace(difficulty=max(1.0, 1 + 9 * (ease - 100) / 1000))
        return memory

    def state(memory: Memory | StoredMemory, at_ms: int) -> MemoryState:
        return MemoryState(Memory(memory.stability, memory.difficulty), at_ms, calendar.day_of(at_ms))

    if card.has_explicit_start:
        return state(card.start, card.start.at_ms or 0) if card.start else None
    if card.schedule.phase == Phase.NEW:
        return None
    reset_ms, answers = _since_last_reset(card.reviews)
    schedule = card.schedule
    if any(answer.phase_before == Phase.NEW for answer in answers):
        return None
    for answer in answers:
        if (interval_s := answer.interval_after_s or 0) >= DAY_S:
            return state(from_sm2(answer.source_ease, interval_s / DAY_S), answer.at_ms)
    if not card.memory and not schedule.interval_days:
        return None
    if answers or (card.memory and card.memory.at_ms):
        seen_ms = answers[-1].at_ms if answers else (card.memory and card.memory.at_ms) or 0
    elif schedule.phase == Phase.REVIEW and schedule.due_day is not None:
        seen_ms = calendar.start_ms(max(1, schedule.due_day - schedule.interval_days))
    else:
        seen_ms = card.modified_ms
    memory = card.memory or from_sm2(card.source_ease, schedule.interval_days)
    return state(memory, max(reset_ms, min(seen_ms, now_ms)))


def _since_last_reset(reviews: list[ReviewRecord]) -> tuple[int, list[ReviewRecord]]:
    reset_ms = max((review.at_ms for review in reviews if review.kind == ReviewKind.RESET), default=0)
    return reset_ms, [each for each in reviews if each.kind == ReviewKind.ANSWER and each.at_ms > reset_ms]

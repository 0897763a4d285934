"""Changes schedules by hand. Resetting a card and setting its due date are both logged in its history."""

import re
from collections.abc import Sequence
from itertools import count
from random import Random
from typing import NamedTuple, Self

from core.basics.errors import InvalidInput
from core.collection_rules.notes import next_new_position
from core.models import Card, Change, Deck
from core.models.lookups import id_in
from core.undo.recording import Recorder
from core.vocabulary import Phase, ReviewKind, Schedule
from scheduling.actions.manual_reviews import reschedule_each
from scheduling.card_state.memory_columns import set_memory_state
from scheduling.memory.scheduler import Scheduler

_DUE_DAYS = re.compile(r"(\d{1,5})\s*(?:[-–]\s*(\d{1,5}))?\s*(!?)")
_MAX_DAYS = 36_500


class DueDays(NamedTuple):
    """A range of days from today, typed as "3" or "3-7". A trailing "!" also replaces the card's interval."""

    first: int
    last: int
    sets_interval: bool

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (found := _DUE_DAYS.fullmatch(text.strip())):
            raise InvalidInput(
                "days", "Give a number of days from now: 0 for today, 1 for tomorrow, or a range such as 3-7."
            )
        first, last = sorted((int(found[1]), int(found[2] or found[1])))
        if last > _MAX_DAYS:
            raise InvalidInput("days", f"A card can be due in {_MAX_DAYS:,} days at most.")
        return cls(first, last, bool(found[3]))


def set_due(recorder: Recorder, card_ids: Sequence[int], days: DueDays) -> Change:
    """Make each graded card due on a random day in the range.

    The memory state does not change, because the next answer is evaluated by the time that has really passed.
    """
    rng = Random(recorder.now_ms)

    def rule(card: Card) -> None:
        wait = rng.randint(days.first, days.last)
        kept = 0 if days.sets_interval else card.interval_days
        card.schedule = Schedule(
            Phase.REVIEW,
            due_day=recorder.today + wait,
            interval_days=kept or max(1, wait),
            reps=card.reps,
            lapses=card.lapses,
        )

    graded = Card.objects.filter(id_in("pk", list(card_ids)), deck__mode=Deck.Mode.GRADED).order_by("pk")
    moved = reschedule_each(recorder, list(graded.values_list("pk", flat=True)), ReviewKind.SET_DUE, rule)
    return recorder.finish("Set the due date of %s", moved)


def reset(recorder: Recorder, card_ids: Sequence[int]) -> Change:
    """Make the cards new again, keeping their history and any position that they had in the new queue."""
    positions = count(next_new_position(recorder.user))

    def rule(card: Card) -> None:
        make_new(card, next(positions) if card.new_position is None else card.new_position)

    return recorder.finish("Reset %s to new", reschedule_each(recorder, card_ids, ReviewKind.RESET, rule))


def make_new(card: Card, position: int) -> None:
    card.schedule, card.new_position = Schedule(reps=card.reps, lapses=card.lapses), position
    set_memory_state(card, Scheduler(), None)


def put_first(recorder: Recorder, card_ids: Sequence[int]) -> Change:
    """Move the new cards among `card_ids` to the front of their deck's new queue."""
    moved = recorder.assign_in_chunks(Card.objects.live().filter(phase=Phase.NEW), card_ids, new_position=0)
    return recorder.finish("Put %s first", moved, "new card")

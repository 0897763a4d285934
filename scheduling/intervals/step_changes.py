"""Keeps a card at the right learning step when its steps change."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from django.db.models import QuerySet

from core.models import Card, Change
from core.models.lookups import id_in
from core.vocabulary import Phase
from core.writes.writer import Writer
from scheduling.intervals.transitions import steps_left_after_change

# A part with these columns holds the places that cards had before they moved to another deck. The number of
# answers shows whether a card was answered since.
PLACE_COLUMNS = ["steps_left", "reps"]


@contextmanager
def keeping_places_in_steps(
    writer: Writer, cards: QuerySet[Card], change: Change | None = None
) -> Iterator[None]:
    """Wrap a block that may give these cards other steps, by changing their preset or their deck.

    With `change`, the earlier places are recorded in it for `restore_places_in_steps`.
    """
    before = _steps_of(cards)
    yield
    after = _steps_of(Card.objects.filter(id_in("pk", list(before)))) if before else {}
    places = {
        pk: steps_left_after_change(now.steps_left, before[pk].steps, now.steps)
        for pk, now in after.items()
        if now.steps != before[pk].steps
    }
    writer.save_values(Card, ["steps_left"], [(left, pk) for pk, left in places.items()], keep_version=True)
    if change and places:
        rows = [
            [pk, [after[pk].steps_left, after[pk].reps], [left, after[pk].reps]]
            for pk, left in places.items()
        ]
        change.parts.create(model=Card._meta.label_lower, columns=PLACE_COLUMNS, rows=rows)


def restore_places_in_steps(writer: Writer, change: Change, card_ids: Sequence[int]) -> None:
    """Give the cards that an undo moved back their exact earlier places, unless they were answered since."""
    if parts := list(change.parts.filter(columns=PLACE_COLUMNS)):
        present = _steps_of(Card.objects.filter(pk__in=card_ids))
        rows = [
            (steps_left, pk)
            for part in parts
            for pk, (steps_left, reps), _ in part.rows
            if pk in present and present[pk].reps == reps
        ]
        writer.save_values(Card, ["steps_left"], rows, keep_version=True)


class _Place(NamedTuple):
    steps: list[int]
    steps_left: int
    reps: int


def _steps_of(cards: QuerySet[Card]) -> dict[int, _Place]:
    """Return the place of each of these cards that is in learning steps."""
    rows = cards.filter(phase__in=[Phase.LEARNING, Phase.RELEARNING], deck__isnull=False).values_list(
        "pk", "phase", "steps_left", "reps", "deck__preset__learn_steps_s", "deck__preset__relearn_steps_s"
    )
    return {
        pk: _Place(learn if phase == Phase.LEARNING else relearn, steps_left, reps)
        for pk, phase, steps_left, reps, learn, relearn in rows
    }

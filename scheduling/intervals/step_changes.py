"""Keeps a card at the right learning step when its steps change."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import QuerySet

from core.models import Card
from core.search.sql import id_in
from core.vocabulary import Phase
from core.writes.writer import Writer
from scheduling.intervals.transitions import steps_left_after_change


@contextmanager
def keeping_places_in_steps(writer: Writer, cards: QuerySet[Card]) -> Iterator[None]:
    """Wrap a block that may give these cards other steps, by changing their preset or their deck."""
    before = _steps_of(cards)
    yield
    after = _steps_of(Card.objects.filter(id_in("pk", list(before)))) if before else {}
    rows = [
        (steps_left_after_change(steps_left, before[pk][1], steps), pk)
        for pk, (steps_left, steps) in after.items()
        if steps != before[pk][1]
    ]
    writer.save_values(Card, ["steps_left"], rows, keep_version=True)


def _steps_of(cards: QuerySet[Card]) -> dict[int, tuple[int, list[int]]]:
    """Return the number of steps left, and all the steps, of each card that is in learning steps."""
    rows = cards.filter(phase__in=[Phase.LEARNING, Phase.RELEARNING], deck__isnull=False).values_list(
        "pk", "phase", "steps_left", "deck__preset__learn_steps_s", "deck__preset__relearn_steps_s"
    )
    return {
        pk: (steps_left, learn if phase == Phase.LEARNING else relearn)
        for pk, phase, steps_left, learn, relearn in rows
    }
